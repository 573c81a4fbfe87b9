package dev.tenon.jobs.sql;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/**
 * Asks the planner about a part of some SQL. {@code probe(n, x)} stands for {@code x}, and notes
 * under its number what type the planner finds, and whether the optimized plan still computes it.
 */
public final class TypeProbe extends ScalarFunction implements SpecializedFunction {
  public static final String NAME = "tenon_probe";

  private static final long serialVersionUID = 1L;

  private final Map<Integer, LogicalType> types = new HashMap<>();
  private final Set<Integer> computed = new HashSet<>();

  /** A new probe, in place of the planner's last. */
  public static TypeProbe in(TableEnvironment planner) {
    TypeProbe probe = new TypeProbe();
    planner.dropTemporarySystemFunction(NAME);
    planner.createTemporarySystemFunction(NAME, probe);
    return probe;
  }

  /** Known once the SQL has been validated that far. */
  @Nullable LogicalType type(int number) {
    return types.get(number);
  }

  /** Known once the SQL has been planned. */
  public boolean isComputed(int number) {
    return computed.contains(number);
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory factory) {
    return TypeInference.newBuilder().outputTypeStrategy(this::noteType).build();
  }

  private Optional<DataType> noteType(CallContext call) {
    DataType type = call.getArgumentDataTypes().get(1);
    number(call).ifPresent(number -> types.put(number, type.getLogicalType()));
    // Validation would stop at the first date that is compared with an instant.
    return Optional.of(
        type.getLogicalType().is(LogicalTypeRoot.DATE) ? DataTypes.TIMESTAMP(3) : type);
  }

  @Override
  public UserDefinedFunction specialize(SpecializedContext context) {
    number(context.getCallContext()).ifPresent(computed::add);
    return this;
  }

  private static Optional<Integer> number(CallContext call) {
    return call.getArgumentValue(0, Integer.class);
  }

  public Object eval(Integer number, Object value) {
    return value;
  }
}

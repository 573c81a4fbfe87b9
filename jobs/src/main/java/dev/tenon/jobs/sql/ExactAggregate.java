package dev.tenon.jobs.sql;

import dev.tenon.operators.aggregate.ExactSum;
import dev.tenon.operators.flink.sql.FailureReporting;
import dev.tenon.schemas.Numbers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Optional;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.utils.DataTypeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Takes the place of each of Flink's aggregates that adds values up. Flink's own wrap around, keep
 * a NaN after its row has gone, and drift as rows come and go. The result types are Flink's, but
 * that a sum of integers is a BIGINT.
 */
public final class ExactAggregate extends AggregateFunction<Object, ExactAggregate.Totals>
    implements SpecializedFunction, FailureReporting {
  private static final long serialVersionUID = 1L;
  private static final MathContext BEYOND_ANY_TYPE = new MathContext(60);

  /** The functions, by their names in SQL. */
  public enum Kind {
    SUM,
    AVG,
    VAR_POP,
    VAR_SAMP,
    VARIANCE,
    STDDEV_POP,
    STDDEV_SAMP,
    STDDEV
  }

  private final Kind kind;
  private final LogicalType type;
  private final @Nullable Listener listener;

  ExactAggregate(Kind kind) {
    this(kind, new BigIntType(), null);
  }

  private ExactAggregate(Kind kind, LogicalType type, @Nullable Listener listener) {
    this.kind = kind;
    this.type = type;
    this.listener = listener;
  }

  /** The accumulator. Stored state names this class, and holds {@link #getStored}. */
  public static final class Totals {
    @SuppressWarnings("unused") // Flink wants a field for each getter.
    private byte @Nullable [] stored;

    private long count;
    private final ExactSum sum = new ExactSum();
    private final ExactSum squares = new ExactSum();

    private Totals() {}

    public Totals(byte[] stored) {
      add(stored);
    }

    private void add(byte[] other) {
      DataInputDeserializer source = new DataInputDeserializer(other);
      try {
        count += source.readLong();
        sum.merge(source);
        squares.merge(source);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    public byte[] getStored() {
      DataOutputSerializer target = new DataOutputSerializer(80);
      try {
        target.writeLong(count);
        sum.write(target);
        squares.write(target);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return target.getCopyOfBuffer();
    }
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory factory) {
    return TypeInference.newBuilder()
        .inputTypeStrategy(
            InputTypeStrategies.sequence(InputTypeStrategies.logical(LogicalTypeFamily.NUMERIC)))
        .accumulatorTypeStrategy(
            TypeStrategies.explicit(
                DataTypes.STRUCTURED(Totals.class, DataTypes.FIELD("stored", DataTypes.BYTES()))))
        .outputTypeStrategy(call -> Optional.of(DataTypeUtils.toInternalDataType(resultType(call))))
        .build();
  }

  private LogicalType resultType(CallContext call) {
    LogicalType values = call.getArgumentDataTypes().get(0).getLogicalType().copy(true);
    if (values instanceof DecimalType decimal) {
      return new DecimalType(
          DecimalType.MAX_PRECISION, Math.max(decimal.getScale(), kind == Kind.SUM ? 0 : 6));
    }
    return kind == Kind.SUM && values.is(LogicalTypeFamily.INTEGER_NUMERIC)
        ? new BigIntType()
        : values;
  }

  @Override
  public UserDefinedFunction specialize(SpecializedContext context) {
    return new ExactAggregate(kind, resultType(context.getCallContext()), null);
  }

  @Override
  public FailureReporting reportingTo(Listener failures) {
    return new ExactAggregate(kind, type, failures);
  }

  @Override
  public Totals createAccumulator() {
    return new Totals();
  }

  public void accumulate(Totals totals, @Nullable Object value) {
    apply(totals, value, 1);
  }

  public void retract(Totals totals, @Nullable Object value) {
    apply(totals, value, -1);
  }

  public void merge(Totals totals, Iterable<Totals> others) {
    for (Totals other : others) {
      totals.add(other.getStored());
    }
  }

  private void apply(Totals totals, @Nullable Object value, int sign) {
    if (value instanceof Number given) {
      Number number = given instanceof Float ? (Number) given.doubleValue() : given;
      totals.count += sign;
      totals.sum.add(number, sign);
      if (kind != Kind.SUM && kind != Kind.AVG) {
        totals.squares.addProduct(number, number, sign);
      }
    }
  }

  @Override
  public @Nullable Object getValue(Totals totals) {
    boolean ofSample =
        kind != Kind.SUM && kind != Kind.AVG && kind != Kind.VAR_POP && kind != Kind.STDDEV_POP;
    long divisor = totals.count - (ofSample ? 1 : 0);
    if (divisor <= 0) {
      return null;
    }
    if (type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
      double value =
          switch (kind) {
            case SUM -> totals.sum.rounded();
            case AVG -> totals.sum.dividedBy(divisor);
            default -> totals.sum.isFinite() ? exact(totals, divisor).doubleValue() : Double.NaN;
          };
      return type.is(LogicalTypeRoot.FLOAT) ? (Object) (float) value : (Object) value;
    }
    BigDecimal exact = exact(totals, divisor);
    return fitted(
        type instanceof DecimalType decimal
            ? exact.setScale(decimal.getScale(), RoundingMode.HALF_UP)
            : exact.setScale(0, RoundingMode.DOWN));
  }

  private BigDecimal exact(Totals totals, long divisor) {
    BigDecimal sum = totals.sum.exact();
    BigDecimal count = BigDecimal.valueOf(totals.count);
    return switch (kind) {
      case SUM -> sum;
      case AVG -> sum.divide(count, BEYOND_ANY_TYPE);
      case VAR_POP, VAR_SAMP, VARIANCE -> variance(totals, divisor);
      case STDDEV_POP, STDDEV_SAMP, STDDEV -> variance(totals, divisor).sqrt(BEYOND_ANY_TYPE);
    };
  }

  private static BigDecimal variance(Totals totals, long divisor) {
    BigDecimal count = BigDecimal.valueOf(totals.count);
    return count
        .multiply(totals.squares.exact())
        .subtract(totals.sum.exact().pow(2))
        .max(BigDecimal.ZERO)
        .divide(count.multiply(BigDecimal.valueOf(divisor)), BEYOND_ANY_TYPE);
  }

  /** A result that its type cannot hold stops a batch. In a live query it is null, and a reject. */
  private @Nullable Object fitted(BigDecimal value) {
    Object result = Numbers.exactly(value, type);
    if (result == null) {
      String problem =
          "a %s is %s, which does not fit %s"
              .formatted(kind, value.toPlainString(), type.asSummaryString());
      if (listener == null) {
        throw new ArithmeticException(
            problem + "; cast its argument to a wider type, such as DOUBLE");
      }
      listener.failed(problem + ", so it is null");
    }
    return result;
  }
}

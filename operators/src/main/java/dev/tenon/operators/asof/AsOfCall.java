package dev.tenon.operators.asof;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.spec.AsOf;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.dataview.MapView;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.StateTypeStrategy;
import org.apache.flink.table.types.inference.StaticArgument;
import org.apache.flink.table.types.inference.StaticArgumentTrait;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.utils.DataTypeUtils;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * One call of {@link AsOfFunction}: its options, and the columns that it gives. Flink itself puts
 * each side's partition key before them, so they are the other columns of the left, then the right.
 */
record AsOfCall(
    BoundAsOf join, int[] leftKey, int[] rightKey, int[] leftColumns, int[] rightColumns)
    implements Serializable {
  static final String LEFT = "l";
  static final String RIGHT = "r";

  /**
   * Flink has checked that both times are event times of one kind, so any such column stands for
   * them.
   */
  private static final TableSchema TIME =
      TableSchema.of("the table", List.of(Column.of("on_time", new TimestampType(3))));

  static TypeInference inference(AsOf options) {
    LinkedHashMap<String, StateTypeStrategy> state = new LinkedHashMap<>();
    state.put("lefts", rowsByTime(0));
    state.put("rights", rowsByTime(1));
    state.put("waiting", rowsByTime(0));
    return TypeInference.newBuilder()
        .staticArguments(table(LEFT), table(RIGHT))
        .stateTypeStrategies(state)
        .outputTypeStrategy(call -> Optional.of(of(call, options).resultType(call)))
        .build();
  }

  private static StaticArgument table(String name) {
    return StaticArgument.table(
        name,
        Row.class,
        false,
        EnumSet.of(
            StaticArgumentTrait.SET_SEMANTIC_TABLE,
            StaticArgumentTrait.OPTIONAL_PARTITION_BY,
            StaticArgumentTrait.REQUIRE_ON_TIME));
  }

  private static StateTypeStrategy rowsByTime(int side) {
    return StateTypeStrategy.of(
        call ->
            Optional.of(
                MapView.newMapViewDataType(
                    DataTypes.BIGINT(), DataTypes.ARRAY(DataTypes.ROW(fields(call, side))))));
  }

  static AsOfCall of(CallContext call, AsOf options) {
    return new AsOfCall(
        bind(options), key(call, 0), key(call, 1), otherColumns(call, 0), otherColumns(call, 1));
  }

  /** Refuses options that it does not have, and those that would make a row wait without end. */
  static BoundAsOf bind(AsOf options) {
    if (!options.horizons().isEmpty()
        || options.until() != null
        || options.knownAt() != null
        || options.isEarly()) {
      throw new UserException("the SQL function has no horizons, until, known-at or early")
          .hint("call Tenon.asOf, and register its result as a view");
    }
    AsOf spec =
        new AsOf(
            AsOf.on("on_time").columns(),
            options.direction(),
            options.tolerance(),
            options.exactMatches(),
            options.how(),
            null,
            options.suffix(),
            List.of(),
            null,
            null,
            List.of());
    BoundAsOf join = BoundAsOf.of("as_of", TIME, TIME, spec);
    join.lookAhead();
    return join;
  }

  private static int[] key(CallContext call, int side) {
    return call.getTableSemantics(side).orElseThrow().partitionByColumns();
  }

  private static int[] otherColumns(CallContext call, int side) {
    int[] key = key(call, side);
    return IntStream.range(0, fields(call, side).size())
        .filter(column -> Arrays.stream(key).noneMatch(part -> part == column))
        .toArray();
  }

  private static List<DataTypes.Field> fields(CallContext call, int side) {
    return DataType.getFields(
        DataTypeUtils.removeTimeAttribute(call.getTableSemantics(side).orElseThrow().dataType()));
  }

  private DataType resultType(CallContext call) {
    List<DataTypes.Field> left = fields(call, 0);
    List<DataTypes.Field> right = fields(call, 1);
    List<DataTypes.Field> result =
        new ArrayList<>(Arrays.stream(leftColumns).mapToObj(left::get).toList());
    for (int column : rightColumns) {
      String name = right.get(column).getName();
      boolean clashes = left.stream().anyMatch(field -> field.getName().equals(name));
      result.add(
          DataTypes.FIELD(
              clashes ? name + join.spec().suffix() : name,
              right.get(column).getDataType().nullable()));
    }
    return DataTypes.ROW(result);
  }

  Row joined(Row left, @Nullable Row right) {
    return Row.join(
        Row.project(left, leftColumns),
        right == null ? new Row(rightColumns.length) : Row.project(right, rightColumns));
  }
}

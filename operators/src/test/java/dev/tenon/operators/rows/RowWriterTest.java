package dev.tenon.operators.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.operators.batch.block.Block;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.values.KeyBuffer;
import dev.tenon.schemas.values.KeyEncoder;
import dev.tenon.schemas.values.ValueReader;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;

class RowWriterTest {
  private static final RowType TYPE =
      (RowType)
          LogicalTypeParser.parse(
              "ROW<a BOOLEAN, b TINYINT, c SMALLINT, d INT, e BIGINT, f FLOAT, g DOUBLE, h DECIMAL(10, 2), i DECIMAL(30, 2),"
                  + " j TIMESTAMP(3), k TIMESTAMP_LTZ(9), l DATE, m STRING, n BYTES, o ARRAY<STRING>, p ROW<x INT, y STRING>>",
              RowWriterTest.class.getClassLoader());
  private static final TableSchema TABLE = TableSchema.of("t", TYPE);

  private final Random random = new Random(11);

  @Test
  void valuesThatAreSetOrCopiedReadBackAndHaveEqualBytes() {
    RowWriter setter = new RowWriter(TABLE);
    RowWriter copier = new RowWriter(TABLE);
    RowDataSerializer flink = new RowDataSerializer(TYPE);
    for (int round = 0; round < 500; round++) {
      GenericRowData values = randomRow();
      BinaryRowData flinks = flink.toBinaryRow(values);
      setter.start();
      copier.start();
      for (int field = 0; field < TABLE.width(); field++) {
        setter.set(field, values.getField(field));
        copier.copy(field, flinks, field);
      }

      assertThat(print(setter.finish())).isEqualTo(print(values));
      assertThat(print(copier.finish())).isEqualTo(print(values));
      assertThat(copier.toBytes()).isEqualTo(setter.toBytes());
    }
  }

  @Test
  void aKeyIsTheSameFromABlockAsFromObjects() {
    RowWriter writer = new RowWriter(TABLE);
    KeyEncoder encoder = KeyEncoder.of(TABLE, IntStream.range(0, TABLE.width()).toArray());
    for (int round = 0; round < 200; round++) {
      GenericRowData values = randomRow();
      writer.start();
      IntStream.range(0, TABLE.width()).forEach(field -> writer.set(field, values.getField(field)));
      Block.Builder block = new Block.Builder(TABLE);
      block.add(new byte[round], 0, round, writer.finish());
      Block.Cursor rows = block.take().cursor();
      KeyBuffer packed = new KeyBuffer();
      KeyBuffer plain = new KeyBuffer();

      assertThat(rows.next()).isTrue();
      assertThat(encoder.encode(rows.row(), packed)).isEqualTo(encoder.encode(values, plain));
      assertThat(packed.toBytes()).isEqualTo(plain.toBytes());
    }
  }

  @Test
  void rowsAreTheSameAsColumnsAndAfterAnyWayOfMovingThem() {
    RowWriter writer = new RowWriter(TABLE);
    Block.Builder packed = new Block.Builder(TABLE);
    List<byte[]> rows = new ArrayList<>();
    for (int row = 0; row < 300; row++) {
      GenericRowData values = randomRow();
      writer.start();
      IntStream.range(0, TABLE.width()).forEach(field -> writer.set(field, values.getField(field)));
      packed.add(new byte[row % 5], 0, row % 5, writer.finish());
      rows.add(writer.toBytes());
    }
    ColumnBatch columns = Block.decode(packed.take().encode()).columns();
    List<ColumnVector> twice = new ArrayList<>();
    for (ColumnVector vector : columns.vectors()) {
      VectorBuilder builder = new VectorBuilder(vector.storage(), 1);
      builder.add(vector, rows.size());
      builder.add(vector, rows.size());
      twice.add(builder.vector());
    }
    int[] picks = random.ints(500, -20, 2 * rows.size()).toArray();
    ColumnBatch picked = new ColumnBatch(2 * rows.size(), twice).gather(picks, picks.length);

    Block.Cursor cursor = Block.decode(Block.of(0, picked, new byte[] {7}, 5).encode()).cursor();
    for (int row = 0; row < picks.length; row++) {
      writer.start();
      byte[] expected = picks[row] < 0 ? writer.toBytes() : rows.get(picks[row] % rows.size());
      picked.copyRow(row, writer);
      assertThat(writer.toBytes()).isEqualTo(expected);
      assertThat(cursor.next()).isTrue();
      assertThat(Rows.bytes(cursor.row())).isEqualTo(expected);
      assertThat(cursor.position())
          .isEqualTo(ByteBuffer.allocate(9).put((byte) 7).putLong(5 + row).array());
    }
    assertThat(cursor.next()).isFalse();
  }

  @Test
  void everyFieldOfAWideRowStartsAsNull() {
    RowWriter writer =
        new RowWriter(
            TableSchema.of(
                "t",
                IntStream.range(0, 130)
                    .mapToObj(i -> Column.of("c" + i, new BigIntType()))
                    .toList()));
    writer.start();
    writer.setLong(56, -1);
    BinaryRowData row = writer.finish();

    assertThat(IntStream.range(0, 130).filter(field -> !row.isNullAt(field))).containsExactly(56);
    assertThat(row.getLong(56)).isEqualTo(-1);
  }

  private GenericRowData randomRow() {
    String text =
        "aé\0z".repeat(200).substring(0, random.nextInt(random.nextInt(10) == 0 ? 800 : 12));
    GenericRowData row =
        GenericRowData.of(
            random.nextBoolean(),
            (byte) random.nextInt(),
            (short) random.nextInt(),
            random.nextInt(),
            random.nextLong(),
            random.nextFloat() - 0.5f,
            random.nextGaussian(),
            DecimalData.fromUnscaledLong(random.nextInt(), 10, 2),
            DecimalData.fromBigDecimal(
                BigDecimal.valueOf(random.nextLong() >> random.nextInt(64)).movePointRight(8),
                30,
                2),
            TimestampData.fromEpochMillis(random.nextInt()),
            TimestampData.fromEpochMillis(random.nextInt(), random.nextInt(1_000_000)),
            random.nextInt(20_000) - 10_000,
            StringData.fromString(text),
            text.getBytes(UTF_8),
            new GenericArrayData(new Object[] {StringData.fromString(text), null}),
            GenericRowData.of(
                random.nextBoolean() ? null : random.nextInt(), StringData.fromString(text)));
    random.ints(3, 0, row.getArity()).forEach(field -> row.setField(field, null));
    return row;
  }

  private static List<String> print(RowData row) {
    return IntStream.range(0, TABLE.width())
        .mapToObj(field -> new ValueReader(TABLE, field).text(row))
        .toList();
  }
}

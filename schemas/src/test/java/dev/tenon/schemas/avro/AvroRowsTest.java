package dev.tenon.schemas.avro;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.TextForm;
import dev.tenon.schemas.UserException;
import dev.tenon.schemas.values.JsonPrinter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Avro's own reader and writer are the oracle. In these tables, ' stands for ". */
class AvroRowsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      'long' | 9007199254740993 | BIGINT | 9007199254740993
      'float' | 0.1 | FLOAT | 0.1
      ['string', 'null'] | {'string': 'é'} | STRING | 'é'
      ['null', 'int'] | null | INT | null
      {'type': 'enum', 'name': 'E', 'symbols': ['BUY', 'SELL']} | 'SELL' | STRING | 'SELL'
      {'type': 'fixed', 'name': 'F', 'size': 2} | 'ab' | BINARY(2) | 'YWI='
      {'type': 'int', 'logicalType': 'date'} | -1 | DATE | '1969-12-31'
      {'type': 'int', 'logicalType': 'time-millis'} | 1500 | TIME(3) | '00:00:01.500'
      {'type': 'long', 'logicalType': 'time-micros'} | 1 | STRING | '00:00:00.000001'
      {'type': 'long', 'logicalType': 'timestamp-nanos'} | -9223372036854775808 | TIMESTAMP_LTZ(9) | '1677-09-21T00:12:43.145224192Z'
      {'type': 'long', 'logicalType': 'local-timestamp-micros'} | -1 | TIMESTAMP(6) | '1969-12-31T23:59:59.999999'
      {'type': 'fixed', 'name': 'F', 'size': 2, 'logicalType': 'decimal', 'precision': 4, 'scale': 2} | 'ÿÿ' | DECIMAL(4, 2) | -0.01
      {'type': 'bytes', 'logicalType': 'decimal', 'precision': 50, 'scale': 1} | 'a' | STRING | '9.7'
      {'type': 'fixed', 'name': 'U', 'size': 16, 'logicalType': 'uuid'} | '0000111122223333' | STRING | '30303030-3131-3131-3232-323233333333'
      {'type': 'array', 'items': ['null', 'int']} | [{'int': 1}, null] | ARRAY<INT> | [1,null]
      {'type': 'map', 'values': 'boolean'} | {'NA': true} | MAP<STRING NOT NULL, BOOLEAN NOT NULL> | {'NA':true}
      ['null', 'long', 'string'] | {'string': 'x'} | ROW<`long` BIGINT, `string` STRING> | {'long':null,'string':'x'}
      {'type': 'record', 'name': 'N', 'fields': [{'name': 'a', 'type': 'int'}]} | {'a': 1} | ROW<`a` INT NOT NULL> | {'a':1}
      """)
  void readsWhatAvroWritesAndWritesTheSameBytes(
      String type, String avroJson, String column, String json) throws IOException {
    Schema schema = record("{'name': 'v', 'type': " + type + "}");
    byte[] written = encode(schema, "{'v': " + avroJson + "}");
    TableSchema table = TableSchema.of("t", AvroSchemas.columns(schema));
    RowData row = GenericRowData.of(AvroRowReader.of(schema).read(written, 0));

    assertThat(table.column(0).typeName()).isEqualTo(column);
    assertThat(json(table, row)).isEqualTo("{'v':" + json + "}");
    assertThat(write(table, schema, row)).isEqualTo(written);
  }

  @Test
  void keepsNamesThatAvroDoesNotAllow() {
    TableSchema table = table("ROW<`unit price` INT, unit_price INT, `1é` ROW<`a-b` INT>>");
    Schema schema = AvroSchemas.parse(AvroSchemas.of(table).toString());

    assertThat(schema.getFields())
        .extracting(Schema.Field::name)
        .containsExactly("unit_price_2", "unit_price", "_1_");
    assertThat(AvroSchemas.columns(schema)).isEqualTo(table.columns());
  }

  @Test
  void writesTextColumnsAsTheirTypes() throws IOException {
    TextForm inferred = TextForm.of(TextForm.Kind.INFERRED);
    TableSchema table =
        TableSchema.of(
            "t",
            List.of(
                new Column("n", new BigIntType(), inferred),
                new Column("m", new BigIntType(), inferred),
                Column.unread("s")));
    Schema schema = AvroSchemas.of(table);
    RowData row =
        GenericRowData.of(
            StringData.fromString("12"), StringData.fromString("NA"), StringData.fromString("007"));

    assertThat(write(table, schema, row))
        .isEqualTo(encode(schema, "{'n': {'long': 12}, 'm': null, 's': {'string': '007'}}"));
  }

  @Test
  void resolvesAnOlderSchema() throws IOException {
    Schema writer =
        record(
            """
        {'name': 'gone', 'type': {'type': 'map', 'values': ['null', 'string']}},
        {'name': 'size', 'type': 'int'},
        {'name': 'at', 'type': {'type': 'long', 'logicalType': 'timestamp-millis'}},
        {'name': 'symbol', 'type': ['null', 'bytes']}""");
    Schema reader =
        record(
            """
        {'name': 'ric', 'type': 'string', 'aliases': ['symbol']},
        {'name': 'size', 'type': ['null', 'double']},
        {'name': 'at', 'type': {'type': 'long', 'logicalType': 'timestamp-nanos'}},
        {'name': 'venues', 'type': {'type': 'array', 'items': 'string'}, 'default': ['LSE']}""");
    TableSchema table = TableSchema.of("t", AvroSchemas.columns(reader));
    AvroRowReader rows = new AvroRowReader(writer, reader, table.columns());

    byte[] full =
        encode(
            writer,
            "{'gone': {'k': {'string': 'x'}}, 'size': 5, 'at': 1, 'symbol': {'bytes': 'BT.L'}}");
    assertThat(json(table, GenericRowData.of(rows.read(full, 0))))
        .isEqualTo("{'ric':'BT.L','size':5.0,'at':'1970-01-01T00:00:00.001Z','venues':['LSE']}");
    byte[] withNull = encode(writer, "{'gone': {}, 'size': 5, 'at': 1, 'symbol': null}");
    assertThatThrownBy(() -> rows.read(withNull, 0))
        .hasMessage("in column \"ric\", null does not fit the type STRING NOT NULL");
  }

  @Test
  void refusesSchemasThatDoNotResolve() {
    Schema reader = record("{'name': 'v', 'type': 'int'}");
    List<Column> columns = AvroSchemas.columns(reader);

    assertThatThrownBy(
            () -> new AvroRowReader(record("{'name': 'w', 'type': 'int'}"), reader, columns))
        .hasMessageContaining("no default");
    assertThatThrownBy(
            () ->
                new AvroRowReader(
                    record("{'name': 'v', 'type': ['null', 'string']}"), reader, columns))
        .hasMessage("in column \"v\", the Avro type string does not fit the type INT");
    assertThatThrownBy(() -> AvroSchemas.columns(record("{'name': 'next', 'type': ['null', 'R']}")))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("contains itself");
    assertThatThrownBy(() -> record("{'name': 'v', 'type': 'lnog'}"))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("lnog");
  }

  @Test
  void writesByAGivenSchemaOrRefuses() throws IOException {
    TableSchema table = table("ROW<side STRING, size BIGINT>");
    String side = "{'name': 'side', 'type': {'type': 'enum', 'name': 'E', 'symbols': ['BUY']}}";
    Schema schema =
        record(
            "{'name': 'size', 'type': 'int'}, {'name': 'desk', 'type': 'string', 'default': 'A'}, "
                + side);
    StringData buy = StringData.fromString("BUY");

    assertThat(write(table, schema, GenericRowData.of(buy, 5L)))
        .isEqualTo(encode(schema, "{'size': 5, 'desk': 'A', 'side': 'BUY'}"));
    assertThatThrownBy(() -> write(table, schema, GenericRowData.of(buy, 1L << 40)))
        .hasMessageContaining("does not fit the type INT");
    assertThatThrownBy(() -> write(table, schema, GenericRowData.of(null, 5L)))
        .hasMessage("in column \"side\", null does not fit the Avro type enum");
    assertThatThrownBy(() -> new AvroRowWriter(table, record(side)))
        .hasMessageContaining("no field for the column \"size\"");
  }

  @Test
  void refusesDamagedBytesAsBadInputWhateverSizesTheyClaim() {
    Schema schema =
        record(
            """
        {'name': 'a', 'type': ['null', 'string']},
        {'name': 'b', 'type': {'type': 'array', 'items': {'type': 'map', 'values': 'bytes'}}},
        {'name': 'c', 'type': {'type': 'long', 'logicalType': 'timestamp-millis'}}""");
    AvroRowReader rows = AvroRowReader.of(schema);
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 5000; i++) {
      byte[] bytes = new byte[random.nextInt(20)];
      random.nextBytes(bytes);
      for (int j = 0; j < bytes.length; j++) {
        bytes[j] &= (byte) (random.nextInt(3) == 0 ? 0xff : 2);
      }
      try {
        assertThat(rows.read(bytes, 0)).hasSize(3);
      } catch (UserException e) {
        refused++;
      }
    }
    assertThat(refused).isBetween(4000, 4999);
  }

  private static Schema record(String fields) {
    return AvroSchemas.parse(
        ("{'type': 'record', 'name': 'R', 'fields': [" + fields + "]}").replace('\'', '"'));
  }

  private static TableSchema table(String type) {
    return TableSchema.of(
        "t", (RowType) LogicalTypeParser.parse(type, AvroRowsTest.class.getClassLoader()));
  }

  private static String json(TableSchema table, RowData row) {
    return new String(new JsonPrinter(table).bytes(row), UTF_8).replace('"', '\'');
  }

  private static byte[] encode(Schema schema, String json) throws IOException {
    Object datum =
        new GenericDatumReader<>(schema)
            .read(null, DecoderFactory.get().jsonDecoder(schema, json.replace('\'', '"')));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    new GenericDatumWriter<>(schema)
        .write(datum, EncoderFactory.get().directBinaryEncoder(bytes, null));
    return bytes.toByteArray();
  }

  private static byte[] write(TableSchema table, Schema schema, RowData row) {
    return new AvroRowWriter(table, schema).bytes(row);
  }
}

package dev.tenon.server.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.operators.rows.RowWriter;
import dev.tenon.schemas.Column;
import dev.tenon.schemas.TableSchema;
import dev.tenon.schemas.json.JsonDocuments;
import java.util.List;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnFilterTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          BIGINT; 9007199254740993; 9007199254740993; true
          BIGINT; 9007199254740993; 9007199254740992; false
          INT; 1500; > 1,000; true
          INT; 5; !5; false
          INT; null; !5; true
          INT; null; <5; false
          INT; 5; !; true
          DECIMAL(30, 2); 1.50; 1.5; true
          DECIMAL(30, 2); 1.50; 1.501..2; false
          FLOAT; 0.1; 0.1; true
          DOUBLE; 0.1; <=0.1; true
          DOUBLE; -0.0; 0; true
          DOUBLE; "NaN"; >5; false
          BOOLEAN; true; TRUE; true
          BOOLEAN; true; =false; false
          STRING; "VOD.L"; vod|bp; true
          STRING; "VOD.L"; =vod.l; false
          STRING; "a..b"; a..b; true
          STRING; "null"; null; false
          STRING; "null"; =null; true
          DATE; "2024-03-04"; 2024-03; true
          DATE; "2024-03-04"; 2024-03-01..2024-03-04; true
          TIME(3); "09:30:00.5"; >09:30; true
          TIMESTAMP(3); "2024-03-04T09:30:00.001"; >2024-03-04 09:30; true
          TIMESTAMP(3) WITH LOCAL TIME ZONE; "2024-03-04T09:30:00Z"; <2024-03-04; false
          TIMESTAMP(3) WITH LOCAL TIME ZONE; "2024-03-04T09:30:00Z"; =2024-03-04T10:30+01:00; true
          ARRAY<INT>; [1, 27]; 27; true
          """)
  void comparesByValue(String type, String json, String typed, boolean admitted) {
    TableSchema table = table(type);
    RowWriter row = new RowWriter(table);
    row.start();
    row.set(0, JsonDocuments.readValue(json, table.column(0).type(), null));
    assertThat(ColumnFilter.parse(table, 0, typed).admits(new RowCells(table).at(row.toBytes())))
        .isEqualTo(admitted);
  }

  @Test
  void refusesWhatIsNoNumberOrTime() {
    assertThatThrownBy(() -> ColumnFilter.parse(table("INT"), 0, "1|>high"))
        .hasMessage("\"high\" is not a number");
    assertThatThrownBy(() -> ColumnFilter.parse(table("TIMESTAMP(3)"), 0, ">09:30"))
        .hasMessage("\"09:30\" is not a time such as 2024-03-04 09:30");
  }

  private static TableSchema table(String type) {
    return TableSchema.of(
        "t", List.of(Column.of("c", LogicalTypeParser.parse(type, Column.class.getClassLoader()))));
  }
}

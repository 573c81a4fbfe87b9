package dev.tenon.jobs.live;

import static dev.tenon.jobs.live.Desk.PRICES_AND_ORDERS;
import static dev.tenon.jobs.live.Desk.VIEW_OUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.jobs.SharedBroker;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UpsertKafkaTest {
  @Test
  void flinkSqlWritesAnInputAndReadsTheView(@TempDir Path folder) throws Exception {
    try (Desk desk = new Desk(folder)) {
      desk.create(2, "prices", "orders");
      TableEnvironment sql =
          StreamTableEnvironment.create(StreamExecutionEnvironment.getExecutionEnvironment());
      String with =
          " WITH ('connector' = 'upsert-kafka', 'topic' = '%s', 'key.format' = 'json', 'value.format' = 'json', 'properties.bootstrap.servers' = '"
              + SharedBroker.address()
              + "'%s)";
      sql.executeSql(
          "CREATE TABLE prices (ric STRING PRIMARY KEY NOT ENFORCED, bid INT)"
              + with.formatted(desk.topic("prices"), ""));
      sql.executeSql(
          "CREATE TABLE joined (id INT PRIMARY KEY NOT ENFORCED, ric STRING, bid INT)"
              + with.formatted(
                  desk.topic("view"),
                  ", 'scan.bounded.mode' = 'latest-offset', 'properties.isolation.level' = 'read_committed'"));

      sql.executeSql("INSERT INTO prices VALUES ('A', 1), ('B', 2), ('A', 3)").await();
      desk.send("orders", "1|{'id':1,'ric':'A'}", "2|{'id':2,'ric':'B'}", "3|{'id':3,'ric':'C'}");
      desk.define(PRICES_AND_ORDERS + VIEW_OUT);
      desk.start();
      desk.await(() -> assertThat(desk.rows("view")).hasSize(3));
      desk.send("orders", "2|");
      desk.await(() -> assertThat(desk.rows("view")).hasSize(2));

      Map<Object, String> rows = new HashMap<>();
      try (CloseableIterator<Row> changes = sql.executeSql("SELECT * FROM joined").collect()) {
        changes.forEachRemaining(
            row ->
                rows.compute(
                    row.getField("id"),
                    (id, old) ->
                        row.getKind() == RowKind.DELETE
                            ? null
                            : row.getField("ric") + " " + row.getField("bid")));
      }
      assertThat(rows).isEqualTo(Map.of(1, "A 3", 3, "C null"));
    }
  }
}

package dev.tenon.benchmarks.views;

import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.types.RowKind;

/**
 * Flink SQL's upsert sink for the {@link Market}. As a connector, it costs no conversion of rows.
 */
public final class MarketSinkFactory implements DynamicTableSinkFactory {
  @Override
  public String factoryIdentifier() {
    return "market";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    return new MarketSink();
  }

  private static void check(RowData row) {
    if (row.getRowKind() == RowKind.DELETE) {
      Market.get().forget(row);
    } else {
      Market.get().see(row);
    }
  }

  private static final class MarketSink implements DynamicTableSink {
    @Override
    public ChangelogMode getChangelogMode(ChangelogMode offered) {
      return ChangelogMode.upsert();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
      return SinkV2Provider.of(new CheckingSink<>(MarketSinkFactory::check));
    }

    @Override
    public DynamicTableSink copy() {
      return this;
    }

    @Override
    public String asSummaryString() {
      return "market";
    }
  }
}

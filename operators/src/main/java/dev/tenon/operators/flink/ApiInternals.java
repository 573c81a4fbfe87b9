package dev.tenon.operators.flink;

import dev.tenon.schemas.UserException;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.source.legacy.InputFormatSourceFunction;
import org.apache.flink.streaming.api.transformations.LegacySourceTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.internal.TableImpl;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.CatalogStoreHolder;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.GenericInMemoryCatalogStore;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.runtime.connector.source.ScanRuntimeProviderContext;

/** What Flink knows of a program's streams and tables, but its public API does not tell. */
public final class ApiInternals {
  private ApiInternals() {}

  /** Whether all sources upstream end. */
  public static boolean ends(DataStream<?> stream) {
    return stream.getTransformation().getTransitivePredecessors().stream()
        .noneMatch(ApiInternals::isEndlessSource);
  }

  /** An input format, which is how Flink SQL reads VALUES, ends though it is not declared to. */
  private static boolean isEndlessSource(Transformation<?> step) {
    return step instanceof WithBoundedness source
        && source.getBoundedness() != Boundedness.BOUNDED
        && !(step instanceof LegacySourceTransformation<?> legacy
            && legacy.getOperator().getUserFunction() instanceof InputFormatSourceFunction);
  }

  /**
   * Flink makes its factory only with a catalog manager. Unlike a table environment, that loads no
   * planner.
   */
  public static DataTypeFactory typeFactory() {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    Configuration config = new Configuration();
    return CatalogManager.newBuilder()
        .classLoader(loader)
        .config(config)
        .defaultCatalog("types", new GenericInMemoryCatalog("types"))
        .catalogStoreHolder(
            CatalogStoreHolder.newBuilder()
                .catalogStore(new GenericInMemoryCatalogStore())
                .classloader(loader)
                .config(config)
                .build())
        .build()
        .getDataTypeFactory();
  }

  public static StreamTableEnvironment environmentOf(Table table) {
    if (table instanceof TableImpl made
        && made.getTableEnvironment() instanceof StreamTableEnvironment tables) {
      return tables;
    }
    throw new UserException("Tenon needs tables of a StreamTableEnvironment")
        .hint("create it with StreamTableEnvironment.create(env); it runs in batch mode too");
  }

  /** Whether a connector's rows end. */
  public static boolean ends(ScanTableSource source) {
    return source.getScanRuntimeProvider(ScanRuntimeProviderContext.INSTANCE).isBounded();
  }
}

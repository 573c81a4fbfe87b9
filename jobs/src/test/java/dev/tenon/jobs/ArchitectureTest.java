package dev.tenon.jobs;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.tenon.operators.live.SignalOperator;
import dev.tenon.operators.memory.HeapBudget;
import dev.tenon.operators.plan.Step;
import dev.tenon.operators.rows.StateSerializer;
import java.lang.reflect.Field;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import org.apache.flink.streaming.api.transformations.LegacySourceTransformation;
import org.apache.flink.table.catalog.CatalogManager;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final String INTERNALS = "dev.tenon.operators.flink..";
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(place -> !place.contains("/test/"))
          .importPackages("dev.tenon");

  @Test
  void dependenciesPointFromJobsToOperatorsToSchemas() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("schemas")
        .definedBy("dev.tenon.schemas..")
        .layer("operators")
        .definedBy("dev.tenon", "dev.tenon.operators..")
        .layer("jobs")
        .definedBy("dev.tenon.jobs..")
        .whereLayer("schemas")
        .mayNotAccessAnyLayer()
        .whereLayer("operators")
        .mayOnlyAccessLayers("schemas")
        .check(MAIN);
  }

  @Test
  void theLibraryKnowsNothingOfKafkaFileFormatsOrTheCommandLine() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.tenon.jobs..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.kafka..",
            "org.apache.parquet..",
            "de.siegmar..",
            "picocli..",
            "org.snakeyaml..")
        .check(MAIN);
  }

  @Test
  void typeRulesNeedNoFlinkRuntime() {
    noClasses()
        .that()
        .resideInAPackage("dev.tenon.schemas..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.flink.streaming..", "org.apache.flink.runtime..")
        .check(MAIN);
  }

  @Test
  void aPipelineIsAPlainValue() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.tenon.jobs.pipeline", "dev.tenon.jobs.*.options")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.flink.streaming..", "org.apache.kafka..", "dev.tenon.jobs.plan..")
        .check(MAIN);
  }

  @Test
  void everySerializerOfStateCanBeFoundByItsId() {
    List<String> listed = new ArrayList<>();
    for (Object service : ServiceLoader.load(StateSerializer.class)) {
      listed.add(service.getClass().getName());
    }
    assertThat(MAIN.get(StateSerializer.class).getAllSubclasses().stream().map(JavaClass::getName))
        .containsExactlyInAnyOrderElementsOf(listed);
  }

  @Test
  void plannersKnowNoKindOfStep() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.tenon.jobs..", "dev.tenon.operators.plan..")
        .and()
        .resideOutsideOfPackages("dev.tenon.jobs.pipeline.syntax", "dev.tenon.jobs.sql.query")
        .should()
        .dependOnClassesThat(JavaClass.Predicates.implement(Step.class))
        .check(MAIN);
  }

  @Test
  void plannersAndRecoveryKnowNoConnector() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "dev.tenon.jobs.pipeline",
            "dev.tenon.jobs.connector",
            "dev.tenon.jobs.plan",
            "dev.tenon.jobs.batch",
            "dev.tenon.jobs.recovery")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.tenon.jobs.file..",
            "dev.tenon.jobs.kafka..",
            "dev.tenon.jobs.sql.connector",
            "org.apache.kafka..")
        .check(MAIN);
  }

  @Test
  void theLoadAndIdleSignalsHaveOneOwner() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(SignalOperator.class)
        .and()
        .resideOutsideOfPackage(INTERNALS)
        .should()
        .callMethodWhere(target(nameMatching("emitRecordAttributes|emitWatermarkStatus")))
        .check(MAIN);
  }

  @Test
  void onlyTheBudgetAsksHowLargeTheHeapIs() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(HeapBudget.class)
        .should()
        .callMethod(Runtime.class, "maxMemory")
        .check(MAIN);
  }

  /** Outside that package, only what every Flink operator needs of the runtime is used. */
  @Test
  void fragileUsesOfFlinkStayInOnePackage() {
    noClasses()
        .that()
        .resideOutsideOfPackage(INTERNALS)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.flink.runtime.checkpoint..",
            "org.apache.flink.runtime.io.network..",
            "org.apache.flink.runtime.operators..",
            "org.apache.flink.runtime.state.filesystem..",
            "org.apache.flink.runtime.taskexecutor..",
            "org.apache.flink.table.api.internal..",
            "org.apache.flink.table.planner..",
            "org.apache.flink.table.runtime.connector..",
            "org.apache.flink.table.runtime.generated..",
            "org.apache.flink.table.runtime.operators..",
            "org.apache.commons.lang3.reflect..")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(
            Field.class, Proxy.class, LegacySourceTransformation.class, CatalogManager.class)
        .check(MAIN);
  }

  @Test
  void onlyTheBridgeConvertsRowsForFlinkSql() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.tenon.operators.bridge", INTERNALS)
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.flink.table.data.conversion")
        .check(MAIN);
  }

  @Test
  void noTwoClassesShareAName() {
    assertThat(
            MAIN.stream()
                .filter(JavaClass::isTopLevelClass)
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .doesNotHaveDuplicates();
  }

  @Test
  void connectorsDoNotPlanAndNothingCallsTheCommandLine() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.tenon.jobs.file..", "dev.tenon.jobs.kafka..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("dev.tenon.jobs.plan..")
        .check(MAIN);
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.tenon.jobs.cli..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("dev.tenon.jobs.cli..", "picocli..")
        .check(MAIN);
  }
}

package dev.keyway;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final List<String> LAYERS =
      Stream.of(
              "data",
              "io",
              "match",
              "spill",
              "expression",
              "file",
              "jdbc",
              "engine",
              "step",
              "lookup",
              "transforms",
              "pipeline",
              "report",
              "run",
              "ssis",
              "cli")
          .map(name -> "dev.keyway." + name + "..")
          .toList();
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.keyway");

  @Test
  void everyClassIsInALayer() {
    classes().should().resideInAnyPackage(LAYERS.toArray(String[]::new)).check(MAIN);
  }

  @Test
  void eachPackageUsesOnlyThoseBeforeIt() {
    for (int i = 0; i < LAYERS.size() - 1; i++) {
      String[] later = LAYERS.subList(i + 1, LAYERS.size()).toArray(String[]::new);
      noClasses()
          .that()
          .resideInAPackage(LAYERS.get(i))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(later)
          .allowEmptyShould(true)
          .check(MAIN);
    }
  }

  @Test
  void matchingKnowsNeitherBeamNorJdbc() {
    noClasses()
        .that()
        .resideInAnyPackage("dev.keyway.data..", "dev.keyway.match..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.beam..", "java.sql..")
        .check(MAIN);
  }

  @Test
  void theLibraryNeedsNoRunnerAndNoCommandLine() {
    noClasses()
        .that()
        .resideInAnyPackage(
            LAYERS.subList(0, LAYERS.indexOf("dev.keyway.pipeline..")).toArray(String[]::new))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.beam.runners..", "org.apache.flink..", "picocli..", "org.snakeyaml..")
        .check(MAIN);
  }
}

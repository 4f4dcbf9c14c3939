package dev.keyway;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.JavaPackage;
import com.tngtech.archunit.core.domain.properties.HasAnnotations;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apiguardian.api.API;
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
              "script",
              "lookup",
              "transforms",
              "pipeline",
              "report",
              "run",
              "ssis",
              "cli")
          .map(name -> "dev.keyway." + name + "..")
          .toList();

  /** What users may build on. Every other type is internal, and may change in any release. */
  private static final List<String> API_TYPES =
      Stream.of(
              "data.KeywayException",
              "data.KeywayException$Kind",
              "match.Ignore",
              "match.Multiple",
              "script.RowScript",
              "script.RowScript$Row",
              "transforms.DatabaseReference",
              "transforms.FileReference",
              "transforms.JdbcConnection",
              "transforms.Lookup",
              "transforms.LookupChain",
              "transforms.LookupResult",
              "transforms.Missing",
              "transforms.StoredReference",
              "transforms.Strategy")
          .map(name -> "dev.keyway." + name)
          .toList();

  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(
              location -> !location.matches(Pattern.compile(".*/target/[^/]*test[^/]*/.*")))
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

  @Test
  void everyPackageSaysWhetherItIsInternal() {
    assertThat(
        MAIN.stream()
            .map(JavaClass::getPackage)
            .filter(each -> !each.isAnnotatedWith(API.class))
            .map(JavaPackage::getName)
            .distinct()
            .toList(),
        is(empty()));
  }

  @Test
  void theApiIsTheListedTypes() {
    assertThat(
        MAIN.stream().filter(ArchitectureTest::isApi).map(JavaClass::getName).sorted().toList(),
        is(API_TYPES));
  }

  @Test
  void theApiExposesNoInternalType() {
    assertThat(
        API_TYPES.stream()
            .flatMap(name -> MAIN.get(name).getMembers().stream())
            .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC))
            .filter(
                member ->
                    member.getAllInvolvedRawTypes().stream()
                        .anyMatch(type -> MAIN.contain(type.getName()) && !isApi(type)))
            .map(JavaMember::getFullName)
            .toList(),
        is(empty()));
  }

  @Test
  void javadocIsMadeForTheApiAlone() throws IOException {
    List<String> included =
        Pattern.compile("<include>(dev/keyway/.*)\\.java</include>")
            .matcher(Files.readString(Path.of("pom.xml")))
            .results()
            .map(include -> include.group(1).replace('/', '.'))
            .toList();
    assertThat(
        included,
        is(
            API_TYPES.stream()
                .map(MAIN::get)
                .filter(JavaClass::isTopLevelClass)
                .map(
                    type ->
                        isStable(type.getPackage()) ? type.getPackageName() + ".*" : type.getName())
                .distinct()
                .toList()));
  }

  /** Whether it is public, and marked as stable or inside something that is. */
  private static boolean isApi(JavaClass type) {
    return type.getModifiers().contains(JavaModifier.PUBLIC)
        && (isStable(type)
            || type.getEnclosingClass()
                .map(ArchitectureTest::isApi)
                .orElseGet(() -> isStable(type.getPackage())));
  }

  private static boolean isStable(HasAnnotations<?> marked) {
    return marked
        .tryGetAnnotationOfType(API.class)
        .filter(mark -> mark.status() == API.Status.STABLE)
        .isPresent();
  }
}

package dev.keyway.run;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;

import dev.keyway.testing.Minio;
import dev.keyway.testing.Sandbox;
import dev.keyway.testing.Sandbox.Outcome;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only a process of its own does, since it prepares Beam in its own way. */
class LauncherIT {
  private @TempDir Path folder;
  private Sandbox box;

  @BeforeEach
  void setUp() {
    box =
        new Sandbox(folder)
            .write("in.csv", "id\n1\n")
            .write("pipeline.yaml", "steps: [{read: {file: in.csv}}, {write: {file: out.csv}}]");
  }

  private Outcome runWith(String option) throws Exception {
    return launch(Map.of(), "--beam", option).outcome();
  }

  private Launch launch(Map<String, String> environment, String... options) throws IOException {
    List<String> command = new ArrayList<>(List.of("bash", Launch.KEYWAY, "run", "pipeline.yaml"));
    command.addAll(List.of(options));
    return new Launch(folder, environment, command);
  }

  private List<String> cached() {
    return Stream.ofNullable(box.path("cache").toFile().list())
        .flatMap(Stream::of)
        .map(name -> name.replaceAll("\\d", ""))
        .sorted()
        .toList();
  }

  @Test
  void ofRunsThatStartTogetherOneMakesTheClassArchiveAndRemovesLeftovers() throws Exception {
    Map<String, String> environment = Map.of("KEYWAY_CACHE", box.path("cache").toString());
    box.write("cache/unfinished-1/classes", "");
    try (FileChannel lock =
        FileChannel.open(
            box.path("cache/lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      lock.lock();
      launch(environment).outcome().succeeded();
      assertThat(cached(), contains("lock", "unfinished-"));
    }
    launch(environment).outcome().succeeded();
    assertThat(cached(), contains("direct-.jsa", "direct-.jsa.log", "lock"));
  }

  @Test
  void loadsNothingOfAwsForLocalFiles() throws Exception {
    launch(Map.of("KEYWAY_JAVA_OPTS", "-Xlog:class+load:file=classes.log")).outcome().succeeded();
    assertThat(box.read("classes.log").contains("software.amazon"), is(false));
  }

  @Test
  void takesS3SettingsFromAProfileAndShowsNoCredentials() throws Exception {
    String bucket = Minio.newBucket();
    Map<String, String> environment = new HashMap<>(Minio.environment());
    box.write(
            "pipeline.yaml",
            "steps: [{read: {file: in.csv}}, {write: {file: '%s/out.csv'}}]".formatted(bucket))
        .write(
            "aws",
            "[profile dw]\naws_access_key_id=%s\naws_secret_access_key=%s\n"
                .formatted(Minio.ACCESS_KEY, Minio.SECRET_KEY));
    environment.putAll(
        Map.of(
            "AWS_ACCESS_KEY_ID",
            "",
            "AWS_SECRET_ACCESS_KEY",
            "",
            "AWS_CONFIG_FILE",
            "aws",
            "AWS_SHARED_CREDENTIALS_FILE",
            "absent",
            "AWS_PROFILE",
            "other"));
    assertThat(
        launch(environment).outcome().failedWith(1),
        containsString("there are no AWS credentials on this machine"));

    environment.put("AWS_PROFILE", "dw");
    Outcome outcome = launch(environment, "--debug", "--report", "run.json").outcome().succeeded();
    assertThat(Minio.read(bucket + "/out.csv"), is("id\n1\n"));
    String shown = outcome.out() + outcome.err() + box.read("run.json");
    assertThat(shown, not(containsString(Minio.ACCESS_KEY)));
    assertThat(shown, not(containsString(Minio.SECRET_KEY)));

    environment.putAll(
        Map.of("AWS_ACCESS_KEY_ID", Minio.ACCESS_KEY, "AWS_SECRET_ACCESS_KEY", "wrong"));
    assertThat(
        launch(environment).outcome().failedWith(1),
        containsString("S3 denies access (SignatureDoesNotMatch)"));
  }

  @Test
  void takesAnOptionThatIsNotTheRunnersOwn() throws Exception {
    runWith("maxCacheMemoryUsageMb=10").succeeded();
    assertThat(box.rows("out.csv"), contains("1"));
  }

  @Test
  void suggestsTheRightNameForAMisspeltOption() throws Exception {
    assertThat(
        runWith("maxCacheMemoryUsageMd=10").failedWith(2),
        containsString("Did you mean 'maxCacheMemoryUsageMb'?"));
  }
}

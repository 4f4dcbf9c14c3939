package dev.keyway.transforms.stream;

import static dev.keyway.transforms.TestRows.refusal;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.sameInstance;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.Variables;
import dev.keyway.file.FileSource;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.jdbc.read.DatabaseSource;
import dev.keyway.lookup.ConditionSpec;
import dev.keyway.lookup.LookupSettings;
import dev.keyway.lookup.Reference;
import dev.keyway.lookup.StreamJoin;
import dev.keyway.match.Matcher;
import dev.keyway.testing.Ports;
import dev.keyway.testing.ScratchDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reloads of a folder of files, each of which the test lets begin. */
class ReloadingMatcherTest {
  private static final StreamSettings EAGER = StreamSettings.NONE.withRefresh(Duration.ofMillis(1));

  @TempDir Path folder;
  private final Semaphore permits = new Semaphore(0);
  private final Semaphore arrivals = new Semaphore(0);
  private SourceLoader files;
  private StreamJoin join;
  private ReloadingMatcher reloading;

  @BeforeEach
  void plan() throws IOException {
    write("1.csv", "code,city\n1,Lyon\n");
    String glob = folder + "/*.csv";
    files = () -> new FileSource(FileSettings.of(glob));
    join = plan(files);
  }

  private static StreamJoin plan(SourceLoader loader) {
    LookupSettings settings =
        new LookupSettings()
            .withMatch(List.of(ConditionSpec.parse("code")))
            .withTake(Map.of("city", "city"));
    return StreamJoin.of(
        Schema.of(new Field("code", Type.INT)),
        Reference.unread("towns", loader.open(), settings),
        settings,
        Variables.NONE);
  }

  @AfterEach
  void stop() {
    if (reloading != null) {
      reloading.close();
      permits.release();
    }
  }

  private void write(String name, String text) throws IOException {
    Files.writeString(folder.resolve(name), text);
  }

  private void start(StreamSettings settings) {
    reloading =
        ReloadingMatcher.start(
            "towns",
            () -> {
              arrivals.release();
              permits.acquireUninterruptibly();
              return files.load(join);
            },
            settings);
    arrivals.acquireUninterruptibly();
  }

  /** Lets one load run, and waits until the next has begun. */
  private void load() {
    permits.release();
    arrivals.acquireUninterruptibly();
  }

  @Test
  void aReloadFindsNewFilesAndMovedColumnsAndIsSeenOnlyWhenWhole() throws IOException {
    start(EAGER);
    load();
    Matcher first = reloading.current();
    write("1.csv", "note,city,code\nx,Metz,1\n");
    write("2.csv", "code,city,note\n2,Oslo,y\n");
    assertThat(reloading.current(), is(sameInstance(first)));

    load();

    assertThat(reloading.current().reference().texts(0), is(List.of("1", "Metz")));
    assertThat(reloading.current().reference().texts(1), is(List.of("2", "Oslo")));
    assertThat(first.reference().size(), is(1));
  }

  @Test
  void aReloadThatFailsHalfWayChangesNothing() throws IOException {
    start(EAGER);
    load();
    Matcher first = reloading.current();
    write("2.csv", "code,city\n2,Oslo\n3,\"Be");
    load();
    assertThat(reloading.current(), is(sameInstance(first)));
  }

  @Test
  void theLastGoodCopyExpires() throws Exception {
    start(EAGER.withOutageLimit(Duration.ofMillis(1)));
    load();
    write("1.csv", "code,city\n1,Lyon\nn/a,Oslo\n");
    load();
    ScriptedStream.until("the copy to expire", this::isRefused);
    String message = refusal(reloading::current);
    assertThat(message, startsWith("towns was last read "));
    assertThat(
        message,
        containsString("more than withOutageLimit allows: " + folder + "/1.csv, line 3: "));
  }

  private boolean isRefused() {
    try {
      reloading.current();
      return false;
    } catch (KeywayException expired) {
      return true;
    }
  }

  @Test
  void aFirstReadThatFailsIsReportedAsItIs() throws IOException {
    Files.delete(folder.resolve("1.csv"));
    start(EAGER);
    load();
    assertThat(refusal(reloading::current), is("no file matches " + folder + "/*.csv"));
  }

  @Test
  void aFirstReadWaitsForADatabaseUpToTheLimit() {
    ScratchDatabase down =
        new ScratchDatabase("jdbc:postgresql://127.0.0.1:" + Ports.free() + "/dw");
    SourceLoader table =
        () -> DatabaseSource.table(down.database(), "town", null, null, Variables.NONE);
    reloading =
        ReloadingMatcher.start(
            "town",
            () -> table.load(join),
            StreamSettings.NONE.withOutageLimit(Duration.ofSeconds(1)));
    assertThat(
        refusal(reloading::current),
        startsWith("the database has been down for more than 1 s: cannot open connection \"db\""));
  }

  @Test
  void aColumnOfAnotherTypeIsRefused() {
    ScratchDatabase db = ScratchDatabase.h2().run("CREATE TABLE town (code INT, city INT)");
    SourceLoader table =
        () -> DatabaseSource.table(db.database(), "town", null, null, Variables.NONE);
    StreamJoin planned = plan(table);
    db.run("ALTER TABLE town ALTER COLUMN city VARCHAR(9)");
    assertThat(
        refusal(() -> table.load(planned)),
        endsWith(
            "but it was int when the job was submitted; change it back, or submit the job again"));
  }
}

package dev.keyway.pipeline;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.keyway.testing.Postgres;
import dev.keyway.testing.Sandbox;
import dev.keyway.testing.ScratchDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the recipes as the manual prints them, on PostgreSQL. */
class RecipesTest {
  private static final String DAY = "2024-05-01";
  private static final String VANS = "vans-" + DAY + ".csv";
  private static final String PAYMENTS = "payments-" + DAY + ".txt";

  private String manual;
  private Sandbox box;
  private ScratchDatabase db;

  @BeforeEach
  void copyTheRecipes(@TempDir Path folder) throws IOException {
    manual = Files.readString(Path.of("docs/recipes.md"));
    box = new Sandbox(folder);
    db =
        Postgres.newDatabase()
            .run(
                """
                CREATE TABLE shop_order (id int, state text, changed_at timestamp);
                CREATE TABLE dw_order (LIKE shop_order);
                CREATE TABLE van (id int, plate text, first_seen date DEFAULT CURRENT_DATE);
                CREATE TABLE payment (id int, amount numeric)
                """);
    Pattern.compile("(?s)```yaml\n# (\\S+)\n(.*?)```")
        .matcher(manual)
        .results()
        .forEach(
            file ->
                box.write(
                    file.group(1),
                    file.group(2).replace("jdbc:postgresql://localhost/warehouse", db.url())));
    box.write(PAYMENTS, find("(?s)```\n(D\\|1.*?)```"));
  }

  private String find(String pattern) {
    return Pattern.compile(pattern).matcher(manual).results().findFirst().orElseThrow().group(1);
  }

  private Sandbox.Outcome runDay(String file, String... options) {
    return box.keyway(
        "run",
        file,
        Stream.concat(Stream.of("-pday=" + DAY), Stream.of(options)).toArray(String[]::new));
  }

  @Test
  void anIncrementalLoad() {
    db.run(
        "INSERT INTO shop_order VALUES (1, 'new', '2024-05-01 09:00'), (2, 'new', '2024-05-01 10:00')");
    box.keyway("run", "incremental.yaml").succeeded();
    db.run(
        "UPDATE shop_order SET state = 'unstamped' WHERE id = 1",
        "UPDATE shop_order SET state = 'paid', changed_at = '2024-05-01 11:00' WHERE id = 2",
        "INSERT INTO shop_order VALUES (3, 'new', '2024-05-01 10:00')");
    box.keyway("run", "incremental.yaml").succeeded();
    assertThat(
        db.rows("SELECT id, state FROM dw_order ORDER BY id"),
        contains("1,new", "2,paid", "3,new"));
  }

  @Test
  void aChangeFeed() {
    box.write("inbox/changes-1.csv", "seq,op,id,plate\n10,U,1,B\n9,I,1,A\n11,I,2,C\n")
        .write("inbox/changes-2.csv", "seq,op,id,plate\n12,D,2,\n13,I,3,D\n");
    box.keyway("run", "feed.yaml").succeeded();
    assertThat(db.rows("SELECT id, plate FROM van ORDER BY id"), contains("1,B", "3,D"));
  }

  @Test
  void aSnapshot() {
    db.run("INSERT INTO van VALUES (1, 'A', '2020-01-01'), (2, 'B', '2020-01-01')");
    box.write(VANS, "id,plate\n");
    runDay("snapshot.yaml").failedWith(1);
    box.write(VANS, "id,plate\n1,X\n3,C\n");
    runDay("snapshot.yaml").succeeded();
    assertThat(db.rows("SELECT * FROM van ORDER BY id"), contains("1,X,2020-01-01", "3,C," + DAY));
  }

  @Test
  void controlTotals() {
    String whole = box.read(PAYMENTS);
    box.write(PAYMENTS, whole.replace("D|2|5.50\n", ""));
    assertThat(runDay("payments.yaml").failedWith(1), containsString("the trailer agrees"));
    box.write(PAYMENTS, whole.replace("T|2|15.50\n", ""));
    runDay("payments.yaml").failedWith(1);
    box.write(PAYMENTS, whole);
    runDay("payments.yaml").succeeded();
    assertThat(db.rows("SELECT * FROM payment ORDER BY id"), contains("1,10.00", "2,5.50"));
  }

  /** Takes a pattern for a command line of the manual, whose paths start from the job's folder. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "```sh\nkeyway run (.*)",
        "&& keyway run (.*) >>",
        "bash_command=\"keyway run (.*)\""
      })
  void aRestartByHandOrByAScheduler(String command) {
    List<String> words =
        Stream.of(
                find(command)
                    .replace("{{ ds }}", DAY)
                    .replace("$(date -d yesterday +\\%F)", DAY)
                    .split(" ", 0))
            .map(word -> word.matches("state|logs/.*") ? box.path(word).toString() : word)
            .toList();
    String[] options = words.stream().skip(1).toArray(String[]::new);
    box.write("ready-" + DAY, "");
    assertThat(
        box.keyway("run", words.get(0), options).failedWith(3),
        containsString("there is no file " + VANS));
    box.write(VANS, "id,plate\n1,A\n");
    box.keyway(
            "run",
            words.get(0),
            Stream.of(options).filter(word -> !word.equals("--resume")).toArray(String[]::new))
        .failedWith(2);
    box.keyway("run", words.get(0), options).succeeded();
    assertThat(
        db.rows("SELECT count(*) FROM payment UNION ALL SELECT count(*) FROM van"),
        contains("2", "1"));
    assertThat(box.path("archive/" + DAY).toFile().list().length, is(3));
  }
}

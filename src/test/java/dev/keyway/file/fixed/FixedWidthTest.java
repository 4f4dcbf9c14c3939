package dev.keyway.file.fixed;

import static dev.keyway.file.TestFiles.column;
import static dev.keyway.file.TestFiles.open;
import static dev.keyway.file.TestFiles.output;
import static dev.keyway.file.TestFiles.refusal;
import static dev.keyway.file.TestFiles.rows;
import static dev.keyway.file.TestFiles.schemaOf;
import static dev.keyway.file.TestFiles.settings;
import static dev.keyway.file.TestFiles.table;
import static dev.keyway.file.TestFiles.write;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.data.Batch;
import dev.keyway.file.FileWrite;
import dev.keyway.file.text.TextSource;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FixedWidthTest {
  @TempDir Path folder;

  private Source read(String text, String... setting) throws IOException {
    return open(
        Files.writeString(folder.resolve("a.dat"), text),
        s -> {
          s.set("widths", "id", "3", "name", "4", "qty", "2");
          if (setting.length > 0) {
            s.set(setting[0], setting[1]);
          }
        });
  }

  @Test
  void cutsByCharactersAndThenTrims() throws IOException {
    assertThat(
        table(read("  1Åsa  9\r\n  \r\n12 😀\"b,10  \n  3      ")),
        contains("[id, name, qty]", "1 [1, Åsa, 9]", "3 [12, 😀\"b,, 10]", "4 [3, null, null]"));
    assertThat(rows(read("  1ab   9\n", "trim", "false"), 1), contains("1 [ab  ]"));
    assertThat(rows(read("id name q\n  1ab   9\n", "header_row", "1"), 2), contains("2 [9]"));
  }

  @Test
  void aLineOfAnotherLengthIsAnError() throws IOException {
    assertThat(
        rows(read("  1Åsa 9\n  2Li   90\n"), 0),
        contains(
            startsWith(
                "1 the line \"  1Åsa 9\" has 8 characters where the widths add up to 9; set footer_rows"),
            startsWith(
                "2 the line \"  2Li   90\" has 10 characters where the widths add up to 9; give the rest")));
    assertThat(
        rows(read("  1Å\n  2Li  9\n", "short_rows", "pad"), 1, 2),
        contains("1 [Å, null]", "2 [Li, 9]"));
  }

  @Test
  void readsTheSameHoweverItIsSplit() throws IOException {
    Path path = Files.writeString(folder.resolve("a.dat"), "1é\r\n\"a\n".repeat(20));
    TextSource source =
        new FixedWidthFormat()
            .open(path.toString(), settings(path, s -> s.set("widths", "a", "1", "b", "1")));
    List<Split> splits = source.splits(new int[] {1, 0}, 7L);
    assertThat(splits.size(), greaterThan(10));
    assertThat(rows(splits), is(rows(source.splits(new int[] {1, 0}, 1000L))));
  }

  @Test
  void writesNumbersToTheRightAndRejectsWhatDoesNotFit() throws IOException {
    Batch batch =
        Batch.of(column("text", "Åsa", null, "Bjørn", "a\nb"), column("int", "7", "-10", "1", "2"));
    String path = folder.resolve("a.txt").toString();
    assertThat(
        write(new FileWrite(output(path, "widths=b 3 a 4"), schemaOf(batch)), batch),
        contains(
            "column \"a\": \"Bjørn\" is longer than its width of 4; widen the column, or cut the value",
            "column \"a\": \"a\\nb\" holds a line break, which a fixed-width line cannot; REPLACE it first"));
    assertThat(Files.readString(Path.of(path)), is("  7Åsa \n-10    \n"));
    assertThat(
        refusal(folder, () -> new FileWrite(output(path, "widths=a 4"), schemaOf(batch))),
        is("widths lacks the column \"b\"; give it a width, or leave it out with select"));
  }
}

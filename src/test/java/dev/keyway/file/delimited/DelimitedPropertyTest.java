package dev.keyway.file.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.keyway.data.Batch;
import dev.keyway.data.BatchBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Type;
import dev.keyway.file.TestFiles;
import dev.keyway.file.text.TextSource;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Holds the delimited reader and writer to FastCSV. */
class DelimitedPropertyTest {
  private static final int BUFFER = 1 << 18;
  private static final List<String> PIECES =
      List.of("a", "bcdefghij", "é", "€", "😀", " ", ",", ";", "\t", "\"", "\n", "\r", "\r\n", "7");
  private static final List<String> LINE_ENDS = List.of("\n", "\r\n", "\r");

  @Property(tries = 300, seed = "1", shrinking = ShrinkingMode.OFF)
  void rowsAndLinesAreThoseOfFastCsvHoweverTheFileIsSplit(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    char delimiter = ",;\t|".charAt(random.nextInt(4));
    int width = 1 + random.nextInt(4);
    StringBuilder text =
        new StringBuilder(
            String.join("" + delimiter, List.of("a", "b", "c", "d").subList(0, width)));
    if (random.nextInt(3) == 0) {
      // The rows that follow straddle the end of the first buffer.
      text.append('\n')
          .append("x".repeat(BUFFER - random.nextInt(150)))
          .append(("" + delimiter).repeat(width - 1));
    }
    for (int row = random.nextInt(25); row > 0; row--) {
      text.append(LINE_ENDS.get(random.nextInt(3)).repeat(random.nextInt(8) == 0 ? 2 : 1));
      for (int i = 0; i < width; i++) {
        text.append(i == 0 ? "" : delimiter).append(field(random, delimiter));
      }
    }
    text.append(random.nextBoolean() ? "" : LINE_ENDS.get(random.nextInt(3)));
    List<String> expected = new ArrayList<>();
    for (CsvRecord record :
        CsvReader.builder().fieldSeparator(delimiter).ofCsvRecord(text.toString())) {
      if (record.getStartingLineNumber() > 1 && !String.join("", record.getFields()).isEmpty()) {
        expected.add(
            record.getStartingLineNumber()
                + " "
                + record.getFields().stream()
                    .map(field -> field.isEmpty() ? null : field)
                    .toList());
      }
    }
    Path path = Files.createTempFile("keyway-test", ".csv");
    try {
      Files.writeString(path, (random.nextInt(5) == 0 ? "\uFEFF" : "") + text);
      TextSource file = delimited(path, delimiter, false);
      for (long splitBytes :
          new long[] {least(path), least(path) + random.nextInt(60), BUFFER / 2 + 9, 1 << 30}) {
        assertThat(TestFiles.rows(file.splits(file.schema().all(), splitBytes)), is(expected));
      }
    } finally {
      Files.delete(path);
    }
  }

  @Property(tries = 200, seed = "2", shrinking = ShrinkingMode.OFF)
  void evenMalformedTextReadsTheSameHoweverItIsSplit(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    String filler = random.nextInt(3) == 0 ? "x".repeat(BUFFER - random.nextInt(60)) + ",\n" : "";
    Path path = Files.createTempFile("keyway-test", ".csv");
    try {
      Files.writeString(path, "a,b\n" + filler + value(random, 120) + "\n");
      TextSource file = delimited(path, ',', random.nextBoolean());
      assertThat(outcome(file, least(path) + random.nextInt(9)), is(outcome(file, 1 << 30)));
    } finally {
      Files.delete(path);
    }
  }

  @Property(tries = 150, seed = "5", shrinking = ShrinkingMode.OFF)
  void quotesAndLineEndsAcrossTheScannersBuffersAreFollowed(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    StringBuilder rows = new StringBuilder();
    for (int row = 0; row < 6; row++) {
      String first = random.nextInt(30) == 0 ? " \"padded,\n\"" : field(random, ',');
      rows.append(first)
          .append(',')
          .append(field(random, ','))
          .append(LINE_ENDS.get(random.nextInt(3)));
    }
    String filler = "x".repeat(BUFFER / 2 - random.nextInt(60)) + ",\n";
    Path path = Files.createTempFile("keyway-test", ".csv");
    try {
      Files.writeString(path, "a,b\n" + (filler + rows).repeat(5));
      TextSource file = delimited(path, ',', random.nextBoolean());
      assertThat(outcome(file, BUFFER + random.nextInt(200)), is(outcome(file, 1 << 30)));
    } finally {
      Files.delete(path);
    }
  }

  @Property(tries = 100, seed = "3", shrinking = ShrinkingMode.OFF)
  void writtenTextReadsBackTheSameHereAndInFastCsv(@ForAll long seed) throws IOException {
    Random random = new Random(seed);
    Object[] values =
        Stream.generate(() -> random.nextInt(6) == 0 ? null : value(random, random.nextInt(6)))
            .limit(20)
            .toArray();
    Batch batch =
        Batch.of(Column.of(Type.TEXT, values), Column.constant(Type.TEXT, "z", values.length));
    Path path = Files.createTempFile("keyway-test", ".csv");
    try {
      TestFiles.write(path, TestFiles.schemaOf(batch), batch.slice(0, 7), batch.slice(7, 20));
      assertThat(
          TestFiles.rows(TestFiles.open(path), 0).stream()
              .map(row -> row.substring(row.indexOf(' ') + 1))
              .toList(),
          is(Arrays.stream(values).map(value -> "[" + value + "]").toList()));
      assertThat(
          CsvReader.builder().ofCsvRecord(Files.readString(path)).stream()
              .skip(1)
              .map(record -> record.getField(0))
              .toList(),
          is(Arrays.stream(values).map(value -> Objects.toString(value, "")).toList()));
    } finally {
      Files.delete(path);
    }
  }

  @Property(tries = 400, seed = "4", shrinking = ShrinkingMode.OFF)
  void fieldsAreWrittenTheSameFromWhereTheyWereReadAsFromACopy(@ForAll long seed)
      throws IOException {
    Random random = new Random(seed);
    char delimiter = ",,;".charAt(random.nextInt(3));
    StringBuilder text = new StringBuilder("a,b,c,d".replace(',', delimiter));
    for (int field = 0, count = 4 * (1 + random.nextInt(4)); field < count; field++) {
      text.append(field % 4 == 0 ? '\n' : delimiter)
          .append(
              random.nextInt(12) == 0
                  ? field(random, delimiter)
                  : "x".repeat(random.nextInt(4) * random.nextInt(8)));
    }
    Path path = Files.createTempFile("keyway-test", ".csv");
    try {
      Files.writeString(path, text);
      TextSource file = delimited(path, delimiter, random.nextBoolean());
      List<Batch> batches = new ArrayList<>();
      file.splits(file.schema().all(), 1L << 30).get(0).read(batches::add);
      for (Batch read : batches) {
        // Some columns come from other rows, or from none.
        Batch mixed =
            read.select(
                random.nextBoolean() ? new int[] {0, 1, 2, 3} : random.ints(4, 0, 4).toArray());
        int moved = random.nextInt(8);
        if (moved < 4) {
          mixed =
              mixed.with(
                  moved,
                  mixed
                      .column(moved)
                      .gather(random.ints(read.size(), -1, read.size()).toArray(), read.size()));
        }
        BatchBuilder copy = new BatchBuilder(file.schema());
        copy.appendAll(mixed);
        assertThat(written(mixed, file), is(written(copy.build(), file)));
      }
    } finally {
      Files.delete(path);
    }
  }

  private static String written(Batch batch, TextSource file) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    new DelimitedOutput(TestFiles.output("out.csv"), ",", file.schema())
        .open(out)
        .write(batch, Rejects.FAIL);
    return out.toString(UTF_8);
  }

  /** The smallest split that leaves a file a reasonable number of them. */
  private static long least(Path path) throws IOException {
    return Files.size(path) / 2000 + 1;
  }

  private static TextSource delimited(Path path, char delimiter, boolean trim) throws IOException {
    return new DelimitedFormat()
        .open(
            path.toString(),
            TestFiles.settings(
                path,
                settings -> {
                  settings.delimiter = "" + delimiter;
                  settings.headerRow = 1;
                  settings.trim = trim;
                }));
  }

  private static List<String> outcome(TextSource file, long splitBytes) {
    try {
      return TestFiles.rows(file.splits(file.schema().all(), splitBytes));
    } catch (KeywayException e) {
      return List.of(e.getMessage());
    }
  }

  private static String field(Random random, char delimiter) {
    String value = value(random, random.nextInt(5));
    boolean mustQuote =
        value.startsWith("\"")
            || value.chars().anyMatch(c -> c == delimiter || c == '\n' || c == '\r');
    return mustQuote || (!value.isEmpty() && random.nextInt(4) == 0)
        ? '"' + value.replace("\"", "\"\"") + '"'
        : value;
  }

  private static String value(Random random, int pieces) {
    return random
        .ints(pieces, 0, PIECES.size())
        .mapToObj(PIECES::get)
        .collect(Collectors.joining());
  }
}

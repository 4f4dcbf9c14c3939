package dev.keyway.file.json;

import static dev.keyway.file.TestFiles.column;
import static dev.keyway.file.TestFiles.open;
import static dev.keyway.file.TestFiles.refusal;
import static dev.keyway.file.TestFiles.table;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Batch;
import dev.keyway.data.Field;
import dev.keyway.data.Schema;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.file.TestFiles;
import dev.keyway.io.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JsonLinesTest {
  @TempDir Path folder;

  /** Writes lines in which ' stands for a double quote. */
  private Path file(String name, String... lines) throws IOException {
    return Files.writeString(folder.resolve(name), String.join("\n", lines).replace('\'', '"'));
  }

  @Test
  void aColumnHasATypeOnlyIfEveryValueHasIt() throws IOException {
    Source source =
        open(
            file(
                "a.ndjson",
                "{'i': 9223372036854775807, 'd': 1.10, 'b': true, 'mixed': 7, 'far': 1e300, 'tree': {'é': [1, 2]} }\r",
                "  ",
                "{'d': 123456789012345678901234567890, 'i': null, 'mixed': '007', 'tree': []}"));
    assertThat(
        source.schema().toString(),
        is("i int, d decimal, b boolean, mixed text, far text, tree text"));
    assertThat(
        TestFiles.rows(source, source.schema().all()),
        is(
            List.of(
                "1 [9223372036854775807, 1.10, true, 7, 1e300, {\"é\": [1, 2]}]",
                "3 [null, 123456789012345678901234567890, null, 007, null, []]")));
  }

  @Test
  void aKeyThatFirstAppearsLateIsAColumn() throws IOException {
    List<String> table =
        table(open(file("a.jsonl", "{'a': 1}\n".repeat(40_000) + "{'late': 'x'}")));
    assertThat(
        List.of(table.get(0), table.get(40_000), table.get(40_001)),
        is(List.of("[a, late]", "40000 [1, null]", "40001 [null, x]")));
  }

  @Test
  void aLargeFileHasTheKeysAndTypesOfAllItsSplits() throws IOException {
    String filler = ("{'a': 1, 'b': '" + "x".repeat(1 << 20) + "'}\n").repeat(26);
    Source source = open(file("a.jsonl", "{'z': true}", filler + "{'late': 7, 'a': 1.5}", "no"));
    assertThat(source.schema().toString(), is("z boolean, a decimal, b text, late int"));
    assertThat(source.splits(new int[0], 2).size(), is(2));
    assertThat(
        TestFiles.rows(source, 1, 3).subList(26, 29),
        is(
            List.of(
                "27 [1, null]",
                "28 [1.5, 7]",
                "29 \"no\" is not one JSON object; JSON Lines has one whole object on each line")));
  }

  @Test
  void refusesTooManyKeys() throws IOException {
    Path path =
        file(
            "a.jsonl",
            IntStream.range(0, 20_005).mapToObj(i -> "{'k" + i + "': 1}").toArray(String[]::new));
    assertThat(
        refusal(folder, () -> open(path)),
        is(
            "a.jsonl, line 20001: the file has more than the limit of 20000 different keys, or of 4 MB of them"));
  }

  /** A tab in front of a line leaves it to Jackson. */
  @Test
  void linesReadAsJacksonReadsThem() throws IOException {
    Random random = new Random(5);
    for (int round = 0; round < 150; round++) {
      String[] lines = Stream.generate(() -> line(random)).limit(round + 1).toArray(String[]::new);
      String[] tabbed = Arrays.stream(lines).map(line -> "\t" + line).toArray(String[]::new);
      lines[0] = "{'z': 1}";
      tabbed[0] = lines[0];
      assertThat(outcome(file("a.jsonl", lines)), is(outcome(file("b.jsonl", tabbed))));
    }
  }

  /** An object, which may have lost or gained a character. */
  private static String line(Random random) {
    List<String> keys = List.of("a", "b", "", "é", "a key of some length", "\\u0061");
    List<String> values =
        List.of(
            "null|true|false|0|-0|7|-12|0.50|10.0|1e3|999999999999999999|9999999999999999999|''|'x'|'Łódź 東京 and on'|'a\\'b'|[1]"
                .split("\\|", -1));
    StringJoiner object = new StringJoiner(random.nextBoolean() ? "," : " , ", "{", "}");
    for (int i = random.nextInt(4); i > 0; i--) {
      int key = random.nextInt(keys.size());
      String value = values.get((2 * key + random.nextInt(1 + 3 * key)) % values.size());
      object.add("'" + keys.get(key) + "':" + " ".repeat(random.nextInt(2)) + value);
    }
    StringBuilder line = new StringBuilder(object.toString());
    String signs = "{}',:.-0e \\\u0001";
    int at = random.nextInt(line.length());
    return switch (random.nextInt(5)) {
      case 0 -> line.deleteCharAt(at).toString();
      case 1 -> line.insert(at + 1, signs.charAt(random.nextInt(signs.length()))).toString();
      default -> line.toString();
    };
  }

  private static List<String> outcome(Path path) {
    Source source = open(path);
    return Stream.concat(Stream.of(source.schema().toString()), table(source).stream())
        .map(row -> row.replaceFirst("\".*\" is not one", "is not one"))
        .toList();
  }

  @Test
  void theFilesOfAGlobMayDifferInKeysAndTypes() throws IOException {
    file("a.jsonl", "{'n': 1, 'x': null}");
    file("b.jsonl", "", "{'y': true, 'n': 1.5, 'x': 2}");
    file("c.jsonl");
    Source source = open(folder.resolve("*.jsonl"));
    assertThat(source.schema().toString(), is("n decimal, x text, y boolean"));
    assertThat(table(source), is(List.of("[n, x, y]", "1 [1, null, null]", "2 [1.5, 2, true]")));
  }

  @Test
  void numbersIgnoreTheDecimalSeparatorOfText() throws IOException {
    assertThat(
        table(
            open(
                file("a.jsonl", "{'n': 1.234}", "{'n': '1.234'}"),
                s -> {
                  s.format = new TextFormat(',', null);
                  s.types = Map.of("n", Type.DECIMAL);
                })),
        is(List.of("[n]", "1 [1.234]", "2 [1234]")));
  }

  @Test
  void rejectsBadLinesOneByOne() throws IOException {
    assertThat(
        table(
            open(
                file(
                    "a.jsonl",
                    "{'b': 1",
                    "{'a': 1} 2",
                    "{'a': 1, 'a': 2}",
                    "{'a': '\\ud800'}",
                    "{'a': " + "[".repeat(100_000),
                    "{'a': '\\ud83d\\ude00'}"))),
        is(
            List.of(
                "[a]",
                "1 \"{\"b\": 1\" is not one JSON object; JSON Lines has one whole object on each line",
                "2 \"{\"a\": 1} 2\" is not one JSON object; JSON Lines has one whole object on each line",
                "3 the key \"a\" appears twice; remove one",
                "4 the value of \"a\" escapes only half of a character; mend its \\u escape",
                "5 the line is past the limit of 100 levels of nesting, 1,000 digits in a number or 50,000 characters in a key",
                "6 [😀]")));
  }

  @Test
  void refusesAFileWithoutObjects() throws IOException {
    assertThat(
        refusal(folder, () -> open(file("a.jsonl", "[{'a': 1}]"))),
        is(
            "a.jsonl, line 1: \"[{\"a\": 1}]\" is not one JSON object; JSON Lines has one whole object on each line"));
    Path empty = file("a.jsonl");
    assertThat(
        refusal(folder, () -> open(empty)),
        is("a.jsonl has no columns; if it may be empty, name them in types"));
    assertThat(table(open(empty, s -> s.types = Map.of("a", Type.INT))), is(List.of("[a]")));
  }

  @Test
  void writesNumbersAsNumbersAndTheRestAsStrings() throws IOException {
    Batch batch =
        Batch.of(
            column("text", "é\"\n😀", null),
            column("decimal", "1.50", "2"),
            column("double", "NaN", "1e300"),
            column("date", "2024-02-29", null));
    Path path = folder.resolve("a.jsonl");
    TestFiles.write(path, TestFiles.schemaOf(batch), batch);
    assertThat(
        Files.readString(path),
        is(
            """
        {"a":"é\\"\\n😀","b":1.50,"c":"NaN","d":"2024-02-29"}
        {"a":null,"b":2,"c":1.0E300,"d":null}
        """));
  }

  @Test
  void everyTypeReadsBackThroughGzip() throws IOException {
    Batch batch = TestFiles.everyType();
    Schema schema = TestFiles.schemaOf(batch);
    Path path = folder.resolve("a.jsonl.gz");
    TestFiles.write(path, schema, batch, batch);
    Source read =
        open(
            path,
            s ->
                s.types =
                    schema.fields().stream().collect(Collectors.toMap(Field::name, Field::type)));
    assertThat(TestFiles.rows(read, schema.all()), is(TestFiles.numbered(1, batch, batch)));
  }
}

package dev.keyway.file;

import static dev.keyway.file.TestFiles.open;
import static dev.keyway.file.TestFiles.refusal;
import static dev.keyway.file.TestFiles.rows;
import static dev.keyway.file.TestFiles.settings;
import static dev.keyway.file.TestFiles.table;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.data.KeywayException;
import dev.keyway.file.delimited.DelimitedFormat;
import dev.keyway.file.excel.ExcelFormat;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.text.TextSource;
import dev.keyway.io.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Delimited text as databases and other programs export it. */
class ExportsTest {
  @TempDir Path folder;

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("a.csv"), text);
  }

  @Test
  void anUnquotedNullIsAnErrorOnlyInAColumnThatIsRead() throws IOException {
    Source source = open(file("a,b\n1,NULL\n2,\"NULL\"\n3, \\N\n4,NULLS\n"));
    assertThat(
        rows(source, 0, 1),
        contains(
            "2 column \"b\": \"NULL\" could be text or stand for NULL; set null_values: ['NULL'], or null_values: [] if it is text",
            "3 [2, NULL]",
            "4 column \"b\": \"\\N\" could be text or stand for NULL; set null_values: ['\\N'] (with escape: '\\' for a database's dump), or null_values: [] if it is text",
            "5 [4, NULLS]"));
    assertThat(rows(source, 0), contains("2 [1]", "3 [2]", "4 [3]", "5 [4]"));
  }

  @Test
  void nullValuesNamesTheOnlySpellingsOfNull() throws IOException {
    Path path = file("a,b\nn/a,NULL\n\"n/a\",—\n");
    assertThat(
        table(open(path, s -> s.set("null_values", "n/a", "—"))),
        contains("[a, b]", "2 [null, NULL]", "3 [n/a, null]"));
    assertThat(rows(open(path, s -> s.set("null_values")), 1), contains("2 [NULL]", "3 [—]"));
  }

  @Test
  void aMarkOrATotalInATypedColumnNamesItsSetting() throws IOException {
    assertThat(
        rows(open(file("a\nN/A\nTotal:\n"), s -> s.set("types", "a", "int")), 0),
        contains(
            endsWith("list it in the file's null_values"), endsWith("set the file's footer_rows")));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a.json | [{"a": "n/a"}, {"a": "NULL"}]
          a.xml  | <r><p a="n/a"/><p a="NULL"/></r>
          """)
  void inJsonAndXmlOnlyNamedSpellingsAreNull(String name, String text) throws IOException {
    Path path = Files.writeString(folder.resolve(name), text);
    assertThat(rows(open(path), 0), contains("1 [n/a]", "2 [NULL]"));
    assertThat(
        rows(open(path, s -> s.set("null_values", "n/a")), 0), contains("1 [null]", "2 [NULL]"));
  }

  @Test
  void escapesAreThoseOfMySqlAndPostgreSql() throws IOException {
    Path path =
        file(
            "1\t\\N\tD:\\\\may\n2\t\\\\N\ta\\\tb\\ \n3\ttwo\r\\\nlines\ta\\nb\n4\t\"a\\\"b\"\t\\\"\n");
    assertThat(
        rows(
            open(
                path,
                s -> s.set("escape", "\\").set("null_values", "\\N").set("columns", "n", "a", "b")),
            1,
            2),
        contains("1 [null, D:\\may]", "2 [\\N, a\tb ]", "3 [two\r\nlines, a\nb]", "6 [a\"b, \"]"));
  }

  @ParameterizedTest
  @ValueSource(strings = {";;", "~|~", "|||", "¦", "<>"})
  void aDelimiterMayBeLongOrOutsideAscii(String delimiter) throws IOException {
    Path path = file("a_b_c\r\nx; y_ \"q_\nr\" _\r\n_é_z".replace("_", delimiter));
    assertThat(
        table(open(path, s -> s.delimiter = delimiter)),
        contains("[a, b, c]", "2 [x; y, q" + delimiter + "\nr, null]", "4 [null, é, z]"));
  }

  @Test
  void aHeaderThatMayHaveALongDelimiterIsRefused() throws IOException {
    assertThat(
        refusal(folder, () -> open(file("a;;b;;c\n1;;2;;3\n"))),
        is(
            "a.csv: both \";;\" and \";\" could separate the names of its header; set delimiter, and header_row if a title stands above the header"));
    assertThat(
        refusal(folder, () -> open(file("a~|~b\n1~|~2\n"))),
        startsWith("a.csv: both \"~|~\" and \"|\""));
    assertThat(table(open(file("a;;b;c;;\n1;2;3;4;;\n"))).get(0), is("[a, column_2, b, c]"));
    assertThat(table(open(file("a,b,,\n1,2,,\n"))).get(0), is("[a, b]"));
  }

  @Test
  void theScannerReadsWhatTheFastPathDoes() throws IOException {
    Random random = new Random(1);
    List<String> pieces = List.of("a", "é", " ", ",", ",", "\"", "\"\"", "\n", "\r\n", "NULL");
    for (int round = 0; round < 300; round++) {
      // Some rows straddle the end of the first buffer.
      String filler = round % 10 == 0 ? "x".repeat((1 << 18) - random.nextInt(40)) + ",\n" : "";
      Path path =
          file(
              "a,b\n"
                  + filler
                  + random
                      .ints(30, 0, pieces.size())
                      .mapToObj(pieces::get)
                      .collect(Collectors.joining())
                  + "\n");
      assertThat(outcome(path, "^"), is(outcome(path, "none")));
    }
  }

  private List<String> outcome(Path path, String escape) {
    try {
      return table(
          open(path, s -> s.set("delimiter", ",").set("header_row", "1").set("escape", escape)));
    } catch (KeywayException e) {
      return List.of(e.getMessage());
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {3, 9, 1000})
  void theFooterIsFoundHoweverTheFileIsSplit(long splitBytes) throws IOException {
    Path path = file("a,b\n1,2\n3,\"4\n\"\nTOTAL,4,x\n\nEND\n\n");
    TextSource source =
        new DelimitedFormat().open(path.toString(), settings(path, s -> s.set("footer_rows", "2")));
    assertThat(rows(source.splits(new int[] {0}, splitBytes)), contains("2 [1]", "3 [3]"));
  }

  @Test
  void linesPicksOneKindOfRecord() throws IOException {
    Path path = file("H|2024-05-01\nD|1|10.00\nD|2|5.50\nT;3\n");
    assertThat(
        rows(open(path, s -> s.set("lines", "^D").set("columns", "k", "id", "amount")), 1, 2),
        contains("2 [1, 10.00]", "3 [2, 5.50]"));
    assertThat(
        rows(open(path, s -> s.set("lines", "^(?![HD])").set("columns", "k", "rows")), 1),
        contains("4 [3]"));
  }

  @Test
  void withLinesTheHeaderNeedNotMatch() throws IOException {
    assertThat(
        table(open(file("kind,id\nD,1\nT,1\n"), s -> s.set("lines", "^D"))),
        contains("[kind, id]", "2 [D, 1]"));
    assertThat(
        table(open(file("# made, today\nid,n\n# note\n1,2\n"), s -> s.set("lines", "^[^#]"))),
        contains("[id, n]", "4 [1, 2]"));
    assertThat(
        table(open(file("kind,id\nT,0\n"), s -> s.set("lines", "^D"))), contains("[kind, id]"));
  }

  @Test
  void aPatternThatNeverEndsIsStopped() throws IOException {
    Path path = file("a".repeat(200) + "\n");
    assertThat(
        refusal(
            folder,
            () -> table(open(path, s -> s.set("lines", "(.*a){12}x").set("widths", "a", "200")))),
        is("a.csv, line 1: the pattern in lines needs too many steps for this line; simplify it"));
  }

  @Test
  void shortRowsCanBePadded() throws IOException {
    assertThat(
        table(open(file("a,b,c\n1\n1,2\n"), s -> s.set("short_rows", "pad"))),
        contains("[a, b, c]", "2 [1, null, null]", "3 [1, 2, null]"));
  }

  @Test
  void noBreakSpacesAreTrimmedLikeOthers() throws IOException {
    assertThat(
        rows(open(file("a,b\n\u00A0 Oslo\u202F,\u00A0\n\"x\u00A0\",a\u00A0b\n")), 0, 1),
        contains("2 [Oslo, null]", "3 [x\u00A0, a\u00A0b]"));
  }

  @Test
  void missingColumnsCanBeKept() throws IOException {
    file("x,y\n1,2\n");
    Files.writeString(folder.resolve("b.csv"), "z,x\n\n5,3\n");
    Path glob = folder.resolve("*.csv");
    assertThat(refusal(folder, () -> open(glob)), endsWith("set missing_columns: keep"));
    assertThat(
        table(open(glob, s -> s.set("missing_columns", "keep"))),
        contains("[x, y, z]", "2 [1, 2, null]", "3 [3, null, 5]"));
  }

  @Test
  void aSettingThatAFormatCannotFollowIsRefused() throws IOException {
    Path path = Files.writeString(folder.resolve("a.jsonl"), "{}");
    assertThat(
        refusal(folder, () -> open(path, s -> s.set("footer_rows", "1"))),
        is("footer_rows does not apply to a.jsonl, which is JSON; remove it"));
  }

  @Test
  void releasedSettingsKeepTheirFingerprint() {
    FileSettings plain = FileSettings.of("s3://b/a.csv");
    assertThat(
        FileFingerprint.of(plain),
        is("[s3://b/a.csv, null, \", UTF-8, 0, [], {}, \0, null, true, null, null]"));
    assertThat(
        FileFingerprint.of(
            plain
                .withWritten(DelimitedFormat.DELIMITER, List.of("tab"))
                .withWritten(DelimitedFormat.QUOTE, List.of("none"))
                .withWritten(FileOptions.TYPES, List.of("z", "int", "a", "date"))
                .withWritten(FileOptions.DECIMAL_SEPARATOR, List.of(","))
                .with(ExcelFormat.SHEET, "S")),
        is("[s3://b/a.csv, \t, \0, UTF-8, 0, [], {a=date, z=int}, ,, null, true, null, S]"));
    assertThat(
        FileFingerprint.of(plain.with(FileOptions.NULL_VALUES, List.of())),
        not(FileFingerprint.of(plain)));
  }
}

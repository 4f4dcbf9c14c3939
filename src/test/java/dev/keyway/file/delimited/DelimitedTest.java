package dev.keyway.file.delimited;

import static dev.keyway.file.TestFiles.column;
import static dev.keyway.file.TestFiles.open;
import static dev.keyway.file.TestFiles.refusal;
import static dev.keyway.file.TestFiles.table;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.data.Batch;
import dev.keyway.data.Type;
import dev.keyway.file.FileWrite;
import dev.keyway.file.TestFiles;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DelimitedTest {
  @TempDir Path folder;

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("a.csv"), text);
  }

  @Test
  void readsAFileAsWindowsSavesIt() throws IOException {
    assertThat(
        table(
            open(file("\uFEFFCODE; Note \r\n 007 ;\"two\r\nlines; here\"\r\n;\r\n\r\n\"\";\r\n"))),
        is(List.of("[CODE, Note]", "2 [007, two\r\nlines; here]", "6 [, null]")));
  }

  @ParameterizedTest
  @ValueSource(strings = {",", ";", "\t", "|"})
  void theHeaderDecidesTheDelimiter(String delimiter) throws IOException {
    assertThat(
        table(open(file("a_b\n1_2".replace("_", delimiter)))), is(List.of("[a, b]", "2 [1, 2]")));
  }

  @Test
  void excelMayNameTheDelimiter() throws IOException {
    assertThat(table(open(file("sep=;\na,b;c\n1,5;2\n"))), is(List.of("[a,b, c]", "3 [1,5, 2]")));
    assertThat(table(open(file("sep=:\na:b\n1:2\n"))), is(List.of("[a, b]", "3 [1, 2]")));
  }

  @Test
  void settingsResolveWhatIsAmbiguous() throws IOException {
    assertThat(
        refusal(folder, () -> open(file("a,b;c\n1,2;3\n"))),
        is("a.csv: both \",\" and \";\" could separate its columns; set delimiter"));
    Path titled = file("Sales\n\na,b\n1,2\n");
    assertThat(
        refusal(folder, () -> open(titled)),
        is(
            "a.csv, line 1: the header \"Sales\" does not fit the rows below it. If a title stands above the header, set header_row; otherwise check the delimiter"));
    assertThat(table(open(titled, s -> s.headerRow = 3)), is(List.of("[a, b]", "4 [1, 2]")));
    assertThat(
        table(
            open(
                file(" \"1, 2\n"),
                s -> {
                  s.columns = List.of("x", "y");
                  s.quote = 0;
                  s.trim = false;
                })),
        is(List.of("[x, y]", "1 [ \"1,  2]")));
  }

  @Test
  void rejectsTheRowsThatDoNotFit() throws IOException {
    assertThat(
        table(
            open(
                file("a,b\n1\n1,2,3\n\"1\"x,2\nx,2\n1,2,\n"),
                s -> s.types = Map.of("A", Type.INT))),
        is(
            List.of(
                "[a, b]",
                "2 the row \"1\" has 1 field where the header has 2; set footer_rows or lines if it is a trailer or another kind of record, or short_rows: pad if its last fields are empty",
                "3 the row \"1,2,3\" has 3 fields where the header has 2; quote the values that contain the delimiter, or set header_row if a title stands above the header",
                "4 the row \"\"1\"x,2\" has text after a closing quote; double the quotes that are text, or set quote: none",
                "5 column \"a\": \"x\" is not a number",
                "6 [1, 2]")));
  }

  @Test
  void readsCodePagesAndNamesAWrongEncoding() throws IOException {
    Path path =
        Files.writeString(
            folder.resolve("a.csv"), "a\nx\nBräu €\n", Charset.forName("windows-1252"));
    assertThat(
        table(open(path, s -> s.encoding = "1252")), is(List.of("[a]", "2 [x]", "3 [Bräu €]")));
    assertThat(
        refusal(folder, () -> table(open(path))),
        is(
            "a.csv, line 3: the bytes are not UTF-8 text; set the file's encoding, such as 1252 for a file from Western Windows"));
  }

  @Test
  void refusesWhatIsPastItsLimits() {
    assertThat(
        refusal(folder, () -> table(open(file("a,b\n1,\"2\n3,4\n")))),
        is(
            "a.csv, line 2: a quote opens a field and is never closed; close it, or double the quotes that are text"));
    assertThat(
        refusal(
            folder, () -> table(open(file("a\n" + "x".repeat(17 << 20)), s -> s.delimiter = ","))),
        is("a.csv, line 2: the row is longer than the limit of 16 MB; a quote may be left open"));
    assertThat(
        refusal(folder, () -> table(open(file("a,".repeat(20_001)), s -> s.delimiter = ","))),
        is("a.csv, line 1: the row has more than the limit of 20000 fields"));
    assertThat(
        refusal(folder, () -> open(file(""))),
        is("a.csv is empty, so it has no header to name its columns"));
  }

  @Test
  void namesAWorkbookThatIsCalledCsv() throws IOException {
    TestFiles.write(folder.resolve("a.xlsx"), TestFiles.schemaOf(TestFiles.everyType()));
    Path path = Files.move(folder.resolve("a.xlsx"), folder.resolve("a.csv"));
    assertThat(
        refusal(folder, () -> open(path)),
        is(
            "cannot read a.csv: it is not text but a workbook or a zip archive; end its name in .xlsx or .zip"));
  }

  @Test
  void aGlobAlignsItsFilesByColumnName() throws IOException {
    file("x,y\n1,2\n");
    Files.writeString(folder.resolve("b.csv"), "\nY;x\n4;3\n");
    Path glob = folder.resolve("*.csv");
    assertThat(
        table(open(glob, s -> s.fileColumn = "file")),
        is(List.of("[x, y, file]", "2 [1, 2, a.csv]", "3 [3, 4, b.csv]")));
    Files.writeString(folder.resolve("b.csv"), "x\n3\n");
    assertThat(
        refusal(folder, () -> open(glob)),
        startsWith("no column \"y\" in b.csv, though a.csv has it."));
  }

  @Test
  void writesTextThatTellsNullFromEmpty() throws IOException {
    Batch batch =
        Batch.of(
            column("text", "", null, " a", "b\"\tc"),
            column("decimal(5,2)", "1.5", "2", null, "0"));
    Path path = folder.resolve("new/a.tsv");
    TestFiles.write(path, TestFiles.schemaOf(batch), batch);
    assertThat(
        Files.readString(path), is("a\tb\n\"\"\t1.50\n\t2.00\n\" a\"\t\n\"b\"\"\tc\"\t0.00\n"));
  }

  @ParameterizedTest
  @CsvSource({"a.csv.gz,UTF-8", "a.csv,UTF-16", "a.csv.gz,1201", "a.csv,850"})
  void partsJoinInEveryEncoding(String name, String encoding) throws IOException {
    Batch batch = Batch.of(column("text", "é"));
    Path path = folder.resolve(name);
    TestFiles.write(
        new FileWrite(
            FileSettings.of(path.toString()).with(FileOptions.ENCODING, encoding),
            TestFiles.schemaOf(batch)),
        batch,
        batch);
    assertThat(table(open(path, s -> s.encoding = encoding)), is(List.of("[a]", "2 [é]", "3 [é]")));
  }

  @ParameterizedTest
  @CsvSource({"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void aByteOrderMarkOverridesTheEncoding(String charset) throws IOException {
    Path path = Files.write(folder.resolve("a.csv"), "\uFEFFa\né😀\n".getBytes(charset));
    assertThat(table(open(path, s -> s.encoding = "1252")), is(List.of("[a]", "2 [é😀]")));
  }

  @Test
  void rejectsTextThatTheEncodingLacks() throws IOException {
    Batch batch = Batch.of(column("text", "Ω", "a"));
    Path path = folder.resolve("a.csv");
    assertThat(
        TestFiles.write(
            new FileWrite(
                FileSettings.of(path.toString())
                    .with(FileOptions.ENCODING, "1252")
                    .with(FileOptions.HEADER, false),
                TestFiles.schemaOf(batch)),
            batch),
        is(
            List.of(
                "column \"a\": \"Ω\" cannot be written in windows-1252; use the encoding UTF-8")));
    assertThat(Files.readString(path), is("a\n"));
  }
}

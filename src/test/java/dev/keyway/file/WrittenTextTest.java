package dev.keyway.file;

import static dev.keyway.file.TestFiles.column;
import static dev.keyway.file.TestFiles.open;
import static dev.keyway.file.TestFiles.output;
import static dev.keyway.file.TestFiles.refusal;
import static dev.keyway.file.TestFiles.rows;
import static dev.keyway.file.TestFiles.schemaOf;
import static dev.keyway.file.TestFiles.settings;
import static dev.keyway.file.TestFiles.write;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.data.Batch;
import dev.keyway.io.Draft;
import dev.keyway.io.OutputLock;
import dev.keyway.io.Part;
import dev.keyway.io.Source;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The settings of written text, and appending. */
class WrittenTextTest {
  private static final Batch VALUES =
      Batch.of(
          column("text", "a;", "it's", null),
          column("decimal(5,2)", "1.5", null, "-2"),
          column("date", "2024-03-01", null, "1999-12-31"));

  @TempDir Path folder;

  private FileWrite writer(String name, Batch batch, String... settings) {
    return new FileWrite(output(folder.resolve(name).toString(), settings), schemaOf(batch));
  }

  private String written(Batch batch, String... settings) throws IOException {
    List<String> problems = write(writer("a.csv", batch, settings), batch);
    return Files.readString(folder.resolve("a.csv")) + String.join("\n", problems);
  }

  @Test
  void followsItsSettings() throws IOException {
    assertThat(
        written(VALUES, "line_end=crlf", "decimal_separator=,", "date_format=dd.MM.yyyy"),
        is("a,b,c\r\na;,\"1,50\",01.03.2024\r\nit's,,\r\n,\"-2,00\",31.12.1999\r\n"));
    assertThat(
        written(VALUES, "quote_all=true", "quote='"),
        is("'a','b','c'\n'a;','1.50','2024-03-01'\n'it''s',,\n,'-2.00','1999-12-31'\n"));
    assertThat(
        written(VALUES, "delimiter=;;"),
        is("a;;b;;c\n\"a;\";;1.50;;2024-03-01\nit's;;;;\n;;-2.00;;1999-12-31\n"));
  }

  @Test
  void aTimestampKeepsItsTimeOfDay() throws IOException {
    Batch batch = Batch.of(column("timestamp", "2024-03-01T13:05:00.5"));
    assertThat(written(batch, "date_format=dd/MM/yyyy"), is("a\n01/03/2024 13:05:00.5\n"));
    assertThat(written(batch, "date_format=yyyyMMddHHmm"), is("a\n202403011305\n"));
    assertThat(
        refusal(folder, () -> written(batch, "date_format=YYYY-MM-dd")), endsWith("write yyyy"));
  }

  @Test
  void withoutQuotesAValueThatNeedsThemIsRejected() throws IOException {
    assertThat(
        written(Batch.of(column("text", "5\" disk", "a,b")), "quote=none"),
        is(
            "a\n5\" disk\ncolumn \"a\": \"a,b\" holds the delimiter or a line break, which needs quotes; remove quote: none, or REPLACE it first"));
  }

  @Test
  void textThatWouldReadAsNullOrBeTrimmedIsQuoted() throws IOException {
    String text = "a,b\n\"NULL\",x\n\"\\N\",\"y\u00A0\"\n";
    Source source = open(Files.writeString(folder.resolve("in.csv"), text));
    List<Batch> batches = new ArrayList<>();
    source.splits(source.schema().all(), 1).get(0).read(batches::add);
    assertThat(written(batches.get(0)), is(text));
  }

  @Test
  void appendsUnderOneHeader() throws IOException {
    Batch batch = Batch.of(column("text", "é"), column("int", "1"));
    written(batch, "mode=append");
    assertThat(written(batch, "mode=append"), is("a,b\né,1\né,1\n"));
    Files.writeString(folder.resolve("a.csv"), "\uFEFF\"A\",\"B\"\r\nx,0");
    assertThat(written(batch, "mode=append"), is("\uFEFF\"A\",\"B\"\r\nx,0\r\né,1\r\n"));
  }

  @ParameterizedTest
  @CsvSource({"a.csv.gz,UTF-8", "a.csv,UTF-16", "a.jsonl,UTF-8"})
  void appendsInEveryEncoding(String name, String encoding) throws IOException {
    Batch batch = Batch.of(column("text", "é"));
    for (int run = 0; run < 2; run++) {
      write(writer(name, batch, "mode=append", "encoding=" + encoding), batch);
    }
    assertThat(rows(open(folder.resolve(name)), 0), contains(endsWith("[é]"), endsWith("[é]")));
  }

  @Test
  void aPreambleStandsBeforeTheRowsOfEachRun() throws IOException {
    Batch batch = Batch.of(column("int", "1"));
    assertThat(
        written(batch, "preamble=\"A\", b\rc\r", "line_end=crlf"),
        is("\"A\", b\r\nc\r\na\r\n1\r\n"));
    assertThat(
        written(batch, "preamble=more", "mode=append", "header=false"),
        is("\"A\", b\r\nc\r\na\r\n1\r\nmore\r\n1\r\n"));
    assertThat(
        refusal(folder, () -> written(batch, "preamble=more", "mode=append")),
        endsWith("so the file has no one header; set header: false"));
    assertThat(
        refusal(folder, () -> written(batch, "preamble=€", "encoding=ISO-8859-1")),
        is("the preamble cannot be written in ISO-8859-1; use the encoding UTF-8"));
  }

  @Test
  void refusesToAppendWhatDoesNotFit() throws IOException {
    Batch batch = Batch.of(column("text", "é"), column("int", "1"));
    Path path = Files.writeString(folder.resolve("a.csv"), "b,a\n");
    assertThat(
        refusal(folder, () -> written(batch, "mode=append")),
        startsWith("cannot append to a.csv: its header is \"b,a\", and these rows have \"a,b\""));
    Files.writeString(path, "a,b\né,1\n", StandardCharsets.ISO_8859_1);
    assertThat(
        refusal(folder, () -> written(batch, "mode=append")),
        is("cannot append to a.csv: it is not UTF-8 text; set encoding to the one that it has"));
    assertThat(
        refusal(folder, () -> writer("a.parquet", batch, "mode=append")),
        startsWith("cannot append to a.parquet: only text, JSON Lines and workbooks can grow"));
  }

  @Test
  void overlappingAppendsLoseNothing() throws IOException {
    Batch batch = Batch.of(column("text", "second"));
    FileWrite slow = writer("a.csv", batch, "mode=append");
    Path part = Files.writeString(Files.createTempFile("keyway-test", ".part"), "first\n");
    try (Draft draft = slow.prepare(List.of(new Part(part.toString(), 1, 6)), file -> {})) {
      slow.seal(draft);
      written(batch, "mode=append");
      List<OutputLock> locks = new ArrayList<>();
      slow.reserve(draft, locks::add);
      slow.publish(draft);
      locks.forEach(OutputLock::close);
    }
    assertThat(Files.readString(folder.resolve("a.csv")), is("a\nsecond\nfirst\n"));
    assertThat(folder.toFile().list(), is(new String[] {"a.csv"}));
  }
}

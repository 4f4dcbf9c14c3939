package dev.keyway.file;

import static dev.keyway.file.TestFiles.column;
import static dev.keyway.file.TestFiles.open;
import static dev.keyway.file.TestFiles.refusal;
import static dev.keyway.file.TestFiles.schemaOf;
import static dev.keyway.file.TestFiles.table;
import static dev.keyway.file.TestFiles.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.data.Batch;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ZipTest {
  @TempDir Path folder;

  /** An archive of names and contents in turn. */
  private Path zip(Object... files) throws IOException {
    Path path = folder.resolve("a.zip");
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(path))) {
      zip.setLevel(Deflater.NO_COMPRESSION);
      for (int i = 0; i < files.length; i += 2) {
        zip.putNextEntry(new ZipEntry((String) files[i]));
        zip.write(
            files[i + 1] instanceof Path file
                ? Files.readAllBytes(file)
                : files[i + 1].toString().getBytes(UTF_8));
      }
    }
    return path;
  }

  @Test
  void oneFileReadsAsThatFile() throws IOException {
    Path path = zip("in/", "", "in/a.csv", "\uFEFFa;b\n1;2\n", "__MACOSX/in/._a.csv", "x");
    assertThat(
        table(open(path, s -> s.fileColumn = "file")), contains("[a, b, file]", "2 [1, 2, a.csv]"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"b.xlsx", "b.parquet", "b.jsonl", "b.csv.gz"})
  void theFileMayHaveAnyFormat(String name) throws IOException {
    Batch batch = Batch.of(column("text", "é"));
    write(folder.resolve(name), schemaOf(batch), batch);
    assertThat(table(open(zip(name, folder.resolve(name)))), is(table(open(folder.resolve(name)))));
  }

  @Test
  void entryPicksAmongSeveral() throws IOException {
    Path path = zip("readme.txt", "hello", "x/b.csv", "a\n\n2\n", "x/a.csv", "a\n1\n");
    assertThat(
        refusal(folder, () -> open(path)),
        is(
            "a.zip holds 3 files; set entry to a name or a glob. Known: readme.txt, x/a.csv, x/b.csv."));
    assertThat(table(open(path, s -> s.set("entry", "*.csv"))), contains("[a]", "2 [1]", "3 [2]"));
    assertThat(table(open(path, s -> s.set("entry", "x/b.*"))), contains("[a]", "3 [2]"));
    assertThat(
        refusal(folder, () -> open(path, s -> s.set("entry", "*.tsv"))),
        startsWith("no file in a.zip matches \"*.tsv\"."));
  }

  @Test
  void damageIsFound() throws IOException {
    Path path = zip("a.csv", "amount\n100\n");
    String bytes = Files.readString(path, StandardCharsets.ISO_8859_1);
    Files.writeString(path, bytes.replace("100\n", "900\n"), StandardCharsets.ISO_8859_1);
    assertThat(
        refusal(folder, () -> table(open(path))),
        is("cannot read a.zip!/a.csv: the archive is damaged; fetch or pack it again"));
    Files.writeString(path, bytes.substring(0, 50), StandardCharsets.ISO_8859_1);
    assertThat(
        refusal(folder, () -> open(path)),
        is("cannot read a.zip: it is not a zip archive, or is cut short or damaged"));
  }
}

package dev.keyway.file;

import static dev.keyway.file.TestFiles.refusal;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Type;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A file that changes once a run is planned fails the run, in every format. */
class ChangedFileTest {
  private @TempDir Path folder;

  private enum Change {
    TRUNCATED,
    EXTENDED,
    REWRITTEN_WITH_ITS_SIZE,
    REPLACED_WITH_ITS_SIZE_AND_DATE,
    REMOVED;

    void apply(Path file) {
      try {
        FileTime date = Files.getLastModifiedTime(file);
        switch (this) {
          case TRUNCATED -> Files.write(file, new byte[0]);
          case EXTENDED -> Files.write(file, new byte[] {'\n'}, StandardOpenOption.APPEND);
          case REWRITTEN_WITH_ITS_SIZE -> Files.write(file, Files.readAllBytes(file));
          case REPLACED_WITH_ITS_SIZE_AND_DATE ->
              Files.move(
                  Files.setLastModifiedTime(Files.copy(file, file.resolveSibling("next")), date),
                  file,
                  StandardCopyOption.REPLACE_EXISTING);
          case REMOVED -> Files.delete(file);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  static Stream<Arguments> cases() {
    return Stream.of("a.csv", "a.csv.gz", "a.jsonl", "a.parquet", "a.xlsx")
        .flatMap(name -> Stream.of(Change.values()).map(change -> Arguments.of(name, change)));
  }

  private Source plan(Path file) throws IOException {
    Batch rows =
        Batch.of(Column.of(Type.INT, IntStream.range(0, 2 * Batch.ROWS).boxed().toArray()));
    TestFiles.write(file, TestFiles.schemaOf(rows), rows);
    Files.setLastModifiedTime(file, FileTime.fromMillis(0));
    return TestFiles.open(file);
  }

  private static String message(String name) {
    return name + " changed while it was being read; run again once it is complete";
  }

  @ParameterizedTest
  @MethodSource("cases")
  void beforeItIsRead(String name, Change change) throws IOException {
    Source source = plan(folder.resolve(name));
    Split split = source.splits(source.schema().all(), 1).get(0);
    change.apply(folder.resolve(name));
    assertThat(refusal(folder, () -> split.read(batch -> {})), is(message(name)));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void whileItIsRead(String name, Change change) throws IOException {
    Source source = plan(folder.resolve(name));
    Split split = source.splits(source.schema().all(), 1).get(0);
    Split.Receiver changing =
        batch -> {
          if (batch.origin(0) <= 2) {
            change.apply(folder.resolve(name));
          }
        };
    assertThat(refusal(folder, () -> split.read(changing)), is(message(name)));
  }
}

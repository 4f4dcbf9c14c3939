package dev.keyway.file.parquet;

import static dev.keyway.file.TestFiles.column;
import static dev.keyway.file.TestFiles.open;
import static dev.keyway.file.TestFiles.refusal;
import static dev.keyway.file.TestFiles.rows;
import static dev.keyway.file.TestFiles.schemaOf;
import static dev.keyway.file.TestFiles.table;
import static dev.keyway.file.TestFiles.write;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Type;
import dev.keyway.file.TestFiles;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetTest {
  @TempDir Path folder;

  /** A file that pyarrow wrote, by make_parquet.py. */
  private Path foreign(String name) throws IOException {
    return TestFiles.resource(name + ".parquet", folder);
  }

  @Test
  void everyTypeReadsBack() throws IOException {
    Batch batch = TestFiles.everyType();
    Path path = folder.resolve("a.parquet");
    write(path, schemaOf(batch), batch.slice(0, 2), batch.slice(2, 4));
    Source read = open(path);
    assertThat(read.schema(), is(schemaOf(batch)));
    assertThat(rows(read, read.schema().all()), is(TestFiles.numbered(1, batch)));
    assertThat(rows(read, 14, 2), is(TestFiles.numbered(1, batch.select(14, 2))));
  }

  @Test
  void decimalsOfSeveralScalesTakeTheLargest() throws IOException {
    Path path = folder.resolve("a.parquet");
    Batch batch = Batch.of(column("decimal", "1.5", "-2.125"));
    write(path, schemaOf(batch), batch.slice(0, 1), batch.slice(1, 2));
    assertThat(table(open(path)), is(List.of("[a]", "1 [1.500]", "2 [-2.125]")));
  }

  @Test
  void aDictionaryDoesNotHideTheSizeOfRepeatedText() throws IOException {
    Path path = folder.resolve("a.parquet");
    Batch batch = Batch.of(Column.constant(Type.TEXT, "x".repeat(300), 50_000));
    write(path, schemaOf(batch), batch);
    assertThat(open(path).estimate(new int[] {0}).bytes(), greaterThan(batch.byteSize()));
  }

  @Test
  void aFileWithNoRowsKeepsItsColumns() throws IOException {
    Path path = folder.resolve("a.parquet");
    write(path, schemaOf(TestFiles.everyType()));
    assertThat(open(path).schema(), is(schemaOf(TestFiles.everyType())));
    assertThat(rows(open(path), 0), is(List.of()));
  }

  @Test
  void aLargeFileIsSplitByRowGroup() throws IOException {
    Path path = folder.resolve("a.parquet");
    Batch[] parts = new Batch[6];
    Arrays.setAll(parts, part -> Batch.of(Column.constant(Type.INT, part, 200_000)));
    write(path, schemaOf(parts[0]), parts);
    List<String> ends = new ArrayList<>();
    for (Split split : open(path).splits(new int[] {0}, 2)) {
      ends.add("");
      split.read(
          batch ->
              ends.set(ends.size() - 1, batch.origin(batch.size() - 1) + " " + batch.texts(0)));
    }
    assertThat(ends, is(List.of("400000 [1]", "800000 [3]", "1200000 [5]")));
  }

  private static FileMetaData footer(Path path) throws IOException {
    byte[] file = Files.readAllBytes(path);
    int length = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(file.length - 8);
    return Util.readFileMetaData(new ByteArrayInputStream(file, file.length - 8 - length, length));
  }

  @Test
  void smallPartsShareARowGroupAndTimesKeepTheirPlaceInLargeOnes() throws IOException {
    Batch[] parts =
        IntStream.of(3, 5000, 9000, 7, 1)
            .mapToObj(
                size ->
                    Batch.of(
                        Column.of(Type.INT, IntStream.range(0, size).boxed().toArray()),
                        column(
                            "time",
                            IntStream.range(0, size)
                                .mapToObj(second -> LocalTime.ofSecondOfDay(second).toString())
                                .toArray(String[]::new))))
            .toArray(Batch[]::new);
    Path path = folder.resolve("a.parquet");
    write(path, schemaOf(parts[0]), parts);
    assertThat(
        footer(path).row_groups.stream().map(group -> group.num_rows).toList(),
        is(List.of(5003L, 9000L, 8L)));
    assertThat(rows(open(path), 0, 1), is(TestFiles.numbered(1, parts)));
  }

  @Test
  void statisticsFollowTheOrderOfEachType() throws IOException {
    Batch batch =
        Batch.of(
            column("text", "é", null, "a"),
            column("int", "-1", "2", null),
            column("decimal(30,0)", "1", "-1", "0"),
            column("double", "1", "NaN", "2"),
            column("text", "x".repeat(1000), null, null));
    Path path = folder.resolve("a.parquet");
    write(path, schemaOf(batch), batch);
    HexFormat hex = HexFormat.of();
    assertThat(
        footer(path).row_groups.get(0).columns.stream()
            .map(chunk -> chunk.meta_data.statistics)
            .map(
                of ->
                    of.null_count
                        + (of.isSetMin_value()
                            ? " "
                                + hex.formatHex(of.getMin_value())
                                + " "
                                + hex.formatHex(of.getMax_value())
                            : ""))
            .toList(),
        is(
            List.of(
                "1 61 c3a9",
                "1 ffffffffffffffff 0200000000000000",
                "0 " + "ff".repeat(16) + " " + "00".repeat(15) + "01",
                "0 000000000000f03f 0000000000000040",
                "2")));
  }

  @Test
  void textReadsBackWhetherItRepeatsOrStopsRepeating() throws IOException {
    Batch[] parts = {texts(30_000, "a"), texts(10, "b"), texts(600_001, "c"), texts(9001, "d")};
    Path path = folder.resolve("a.parquet");
    write(path, schemaOf(parts[0]), parts);
    assertThat(rows(open(path), 0, 1, 2, 3), is(TestFiles.numbered(1, parts)));
  }

  /** One value; more and more, with NULLs; repeats that end; and values that end. */
  private static Batch texts(int rows, String mark) {
    return Batch.of(
        Stream.<IntFunction<String>>of(
                row -> mark,
                row -> row % 7 == 0 ? null : mark + row / 5,
                row -> row < 20_000 ? "" : mark + row,
                row -> row < 13_000 ? mark + row % 3 : null)
            .map(value -> Column.of(Type.TEXT, IntStream.range(0, rows).mapToObj(value).toArray()))
            .toArray(Column[]::new));
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "snappy", "zstd", "gzip", "lz4"})
  void readsTheUsualCodecsAndEncodings(String codec) throws IOException {
    assertThat(
        rows(open(foreign(codec)), 0, 1),
        is(
            IntStream.range(0, 200)
                .mapToObj(i -> (i + 1) + " [" + i + ", " + (i % 7 == 0 ? null : "é" + i / 2) + "]")
                .toList()));
  }

  @Test
  void readsTheTypesOfOtherToolsAndFailsOnNestedColumnsOnlyIfTheyAreRead() throws IOException {
    Source types = open(foreign("types"));
    assertThat(
        types.schema().toString(),
        is(
            "nested text, small int, u32 int, u64 decimal(20,0), float double, money decimal(9,2), day date, clock time, local timestamp, instant timestamptz, flag boolean, raw bytes"));
    assertThat(
        rows(types, IntStream.range(1, 12).toArray()),
        is(
            List.of(
                "1 [-3, 4294967295, 18446744073709551615, 0.1, -1.50, 0001-01-01, 23:59:59.5, 1969-12-31T23:59:59.5, 1969-12-31T23:59:59.5Z, true, \\x00ff]",
                "2 " + Collections.nCopies(11, null))));
    assertThat(
        refusal(folder, () -> rows(types, 0)),
        is(
            "the column \"nested\" of types.parquet holds lists, maps, structs or another type that cannot be read; list the others in columns"));
    assertThat(
        table(open(foreign("types"), s -> s.columns = List.of("FLAG", "small"))),
        is(List.of("[flag, small]", "1 [true, -3]", "2 [null, null]")));
    assertThat(
        table(open(foreign("int96"))),
        is(List.of("[local]", "1 [1969-12-31T23:59:59.5]", "2 [null]")));
  }

  @Test
  void saysWhyAFileCannotBeRead() throws IOException {
    assertThat(
        refusal(folder, () -> table(open(foreign("brotli")))),
        is(
            "cannot read brotli.parquet: it is compressed with BROTLI; write it with Snappy, Zstandard, gzip or LZ4_RAW"));
    Path path = foreign("none");
    byte[] bytes = Files.readAllBytes(path);
    bytes[60] ^= 1;
    Files.write(path, bytes);
    assertThat(
        refusal(folder, () -> table(open(path))),
        is("cannot read none.parquet: the file is damaged: a page does not match its checksum"));
    Files.write(path, Arrays.copyOf(bytes, 500));
    assertThat(
        refusal(folder, () -> open(path)),
        is("cannot read none.parquet: it is not a Parquet file, or is cut short or encrypted"));
  }
}

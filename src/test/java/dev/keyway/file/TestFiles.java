package dev.keyway.file;

import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.file.delimited.DelimitedFormat;
import dev.keyway.file.spi.FileOption;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.io.Draft;
import dev.keyway.io.Part;
import dev.keyway.io.Sink;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.beam.sdk.util.SerializableUtils;
import org.junit.jupiter.api.function.Executable;

/** Writes and reads files as the engine does, without Beam. */
public final class TestFiles {
  private TestFiles() {}

  /** Settings that differ from the defaults. */
  public static final class Settings {
    private final String path;
    public String delimiter;
    public char quote = '"';
    public String encoding;
    public int headerRow;
    public List<String> columns = List.of();
    public Map<String, Type> types = Map.of();
    public TextFormat format = TextFormat.STANDARD;
    public boolean trim = true;
    public String fileColumn;
    public String sheet;

    private final Map<String, List<String>> others = new LinkedHashMap<>();

    /** Any other setting, as a pipeline file would write it. */
    public Settings set(String name, String... values) {
      others.put(name, List.of(values));
      return this;
    }

    private Settings(Path path) {
      this.path = path.toString();
    }
  }

  public static FileSettings settings(Path path, Consumer<Settings> changes) {
    Settings s = new Settings(path);
    changes.accept(s);
    Map<String, List<String>> given = new LinkedHashMap<>();
    given.put("delimiter", Stream.ofNullable(s.delimiter).toList());
    given.put("encoding", Stream.ofNullable(s.encoding).toList());
    given.put("columns", s.columns);
    given.put("date_format", Stream.ofNullable(s.format.datePattern()).toList());
    given.put(
        "decimal_separator",
        s.format.decimalSeparator() == 0 ? List.of() : List.of("" + s.format.decimalSeparator()));
    given.put("file_column", Stream.ofNullable(s.fileColumn).toList());
    given.put("sheet", Stream.ofNullable(s.sheet).toList());
    given.values().removeIf(List::isEmpty);
    given.putAll(s.others);
    return with(
        FileSettings.of(s.path)
            .with(DelimitedFormat.QUOTE, s.quote)
            .with(FileOptions.HEADER_ROW, s.headerRow)
            .with(FileOptions.TYPES, s.types)
            .with(FileOptions.TRIM, s.trim),
        Formats.readOptions(),
        given);
  }

  private static FileSettings with(
      FileSettings start, List<FileOption<?>> options, Map<String, List<String>> given) {
    FileSettings settings = start;
    for (Map.Entry<String, List<String>> entry : given.entrySet()) {
      FileOption<?> option =
          options.stream()
              .filter(each -> each.name().equals(entry.getKey()))
              .findAny()
              .orElseThrow();
      settings = settings.withWritten(option, entry.getValue());
    }
    return settings;
  }

  public static Source open(Path path, Consumer<Settings> changes) {
    return new FileSource(settings(path, changes));
  }

  public static Source open(Path path) {
    return open(path, defaults -> {});
  }

  /** The names, then what {@link #rows} gives. */
  public static List<String> table(Source source) {
    List<String> lines = new ArrayList<>(List.of(source.schema().names().toString()));
    lines.addAll(rows(source, source.schema().all()));
    return lines;
  }

  public static List<String> rows(Source source, int... columns) {
    return rows(source.splits(columns, 2));
  }

  /** Each row as {@code 2 [a, null]}, and each rejected one as {@code 3 problem}, by number. */
  public static List<String> rows(List<Split> splits) {
    Map<Long, String> lines = new TreeMap<>();
    Split.Receiver receiver =
        new Split.Receiver() {
          @Override
          public void accept(Batch batch) {
            for (int row = 0; row < batch.size(); row++) {
              lines.merge(
                  batch.origin(row), batch.origin(row) + " " + batch.texts(row), String::concat);
            }
          }

          @Override
          public void reject(String file, long line, String raw, String problem) {
            lines.merge(line, line + " " + problem, String::concat);
          }
        };
    try {
      for (Split split : splits) {
        SerializableUtils.clone(split).read(receiver);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return List.copyOf(lines.values());
  }

  /** The rows of some batches as {@link #rows} would give them, numbered on from the first. */
  public static List<String> numbered(int first, Batch... batches) {
    List<String> lines = new ArrayList<>();
    for (Batch batch : batches) {
      for (int row = 0; row < batch.size(); row++) {
        lines.add((first + lines.size()) + " " + batch.texts(row));
      }
    }
    return lines;
  }

  public static List<String> write(Path path, Schema schema, Batch... parts) throws IOException {
    return write(new FileWrite(output(path.toString()), schema), parts);
  }

  /** Stages each batch as a part, publishes the file, and gives the problems of rejected rows. */
  public static List<String> write(FileWrite write, Batch... batches) throws IOException {
    List<String> problems = new ArrayList<>();
    List<Part> parts = new ArrayList<>();
    try {
      for (Batch batch : batches) {
        Path staged = Files.createTempFile("keyway-test", ".part");
        try (OutputStream out = Files.newOutputStream(staged)) {
          Sink.Writer writer = SerializableUtils.clone(write.sink()).open(out);
          for (int from = 0; from < batch.size(); from += Batch.ROWS) {
            writer.write(
                batch.slice(from, Math.min(batch.size(), from + Batch.ROWS)),
                (row, problem) -> problems.add(problem));
          }
          writer.finish();
        }
        parts.add(new Part(staged.toString(), batch.size(), Files.size(staged)));
      }
      Draft draft = write.prepare(parts, file -> {});
      write.seal(draft);
      write.publish(draft);
    } finally {
      for (Part part : parts) {
        Files.deleteIfExists(Path.of(part.path()));
      }
    }
    return problems;
  }

  /** A failure's message, with the folder left out of its paths. */
  public static String refusal(Path folder, Executable action) {
    return assertThrows(KeywayException.class, action)
        .getMessage()
        .replace(folder + File.separator, "");
  }

  /** A copy in a folder of one of this package's test resources. */
  public static Path resource(String name, Path folder) throws IOException {
    try (InputStream in = TestFiles.class.getResourceAsStream(name)) {
      return Files.write(folder.resolve(name), in.readAllBytes());
    }
  }

  /** A column of values given as text. */
  public static Column column(String type, String... values) {
    return Conversions.convert(
        Column.of(Type.TEXT, (Object[]) values), Type.parse(type), Rejects.FAIL);
  }

  /** The types of a batch, under the names a, b, c and so on. */
  public static Schema schemaOf(Batch batch) {
    return new Schema(
        IntStream.range(0, batch.width())
            .mapToObj(i -> new Field(Character.toString('a' + i), batch.column(i).type()))
            .toList());
  }

  /** Every type, with NULLs and extremes. */
  public static Batch everyType() {
    return Batch.of(
        column("text", "Émi 😀", "", null, " a,\"b\"\r\n"),
        column("boolean", "true", null, "false", "true"),
        column("int", "9223372036854775807", "-9223372036854775808", null, "0"),
        column("decimal", "1.50", "-0.25", null, "123456789012345678901234567890.12"),
        column("decimal(10,2)", "1.5", "-99999999.99", null, "0"),
        column("decimal(38,20)", "1.5", "-999999999999999999.00000000000000000001", null, "0"),
        column("decimal(60,1)", "1e50", "-1", null, "0"),
        column("double", "0.1", "NaN", null, "-1e300"),
        column("date", "0001-01-01", "9999-12-31", null, "1969-12-31"),
        column("time", "00:00:00", "23:59:59.999999999", null, "12:00:00.5"),
        column(
            "timestamp",
            "1969-12-31T23:59:59.999999",
            "9999-12-31T23:59:59",
            null,
            "0001-01-01T00:00:00"),
        column("timestamp", "1969-12-31T23:59:59.999999999", "2024-02-29T01:02:03", null, null),
        column("timestamp", "9999-12-31T23:59:59.9999999", "2024-02-29T01:02:03", null, null),
        column("timestamptz", "2024-02-29T01:02:03.5+02:00", null, null, "1900-01-01T00:00:00Z"),
        column(
            "uuid",
            "123e4567-e89b-12d3-a456-426614174000",
            null,
            null,
            "ffffffff-0000-0000-0000-000000000001"),
        Column.of(Type.BYTES, new byte[] {0, -1}, new byte[0], null, new byte[] {7}));
  }

  /** A file to write, with settings such as {@code quote=none} or {@code widths=a 3 b 2}. */
  public static FileSettings output(String path, String... settings) {
    Map<String, List<String>> given = new LinkedHashMap<>();
    for (String setting : settings) {
      String[] halves = setting.split("=", 2);
      given.put(halves[0], List.of(halves[1].split(halves[0].equals("widths") ? " " : "\n", -1)));
    }
    return with(FileSettings.of(path), Formats.writeOptions(), given);
  }
}

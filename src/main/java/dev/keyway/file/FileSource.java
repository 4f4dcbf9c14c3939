package dev.keyway.file;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Names;
import dev.keyway.data.Schema;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.file.spi.FileFormat;
import dev.keyway.file.spi.FileOption;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.TypedSplit;
import dev.keyway.io.FileVersion;
import dev.keyway.io.NoSuchInput;
import dev.keyway.io.Size;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import dev.keyway.io.Storage;
import dev.keyway.match.CommonType;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.apache.commons.lang3.exception.ExceptionUtils;

/**
 * The files that a path or a glob matches, as one source: in name order, aligned by column name,
 * and with their declared types.
 */
public final class FileSource implements Source {
  /** The settings that apply to every format. */
  static final List<FileOption<?>> OPTIONS =
      List.of(
          FileOptions.TYPES, FileOptions.FILE_COLUMN, FileOptions.MISSING_COLUMNS, Archives.ENTRY);

  private static final int REQUESTS_AT_ONCE = 16;

  private record Opened(String path, FileVersion version, FileFormat format, Source source) {}

  private final FileSettings settings;
  private final List<Opened> opened;
  private final List<Source> files;
  private final Schema stored;
  private final Schema schema;

  /** Reads each file's header. */
  public FileSource(FileSettings settings) {
    this.settings = settings;
    List<String> paths =
        each(match(settings.path()), this::within).stream().flatMap(List::stream).toList();
    opened = each(paths, this::open);
    files = opened.stream().map(Opened::source).toList();
    boolean areOptional = opened.stream().allMatch(file -> file.format().hasOptionalColumns());
    stored = storedSchema(areOptional || FileOptions.keepsMissingColumns(settings));
    schema = declaredSchema();
  }

  /**
   * Works on each file; on several at once if they are remote, where the work is mostly waiting.
   * The results, and so the first failure, come in the files' order.
   */
  private <T, R> List<R> each(List<T> all, Function<T, R> work) {
    if (Storage.isLocal(settings.path()) || all.size() == 1) {
      return all.stream().map(work).toList();
    }
    ExecutorService threads = Executors.newFixedThreadPool(REQUESTS_AT_ONCE);
    try {
      List<CompletableFuture<R>> results =
          all.stream()
              .map(file -> CompletableFuture.supplyAsync(() -> work.apply(file), threads))
              .toList();
      return results.stream().map(CompletableFuture::join).toList();
    } catch (CompletionException e) {
      throw ExceptionUtils.asRuntimeException(requireNonNull(e.getCause()));
    } finally {
      threads.shutdownNow();
    }
  }

  private Opened open(String path) {
    try {
      FileVersion version = Storage.version(path);
      FileFormat format = Formats.toRead(path, settings);
      return new Opened(path, version, format, format.open(path, settings));
    } catch (IOException e) {
      throw KeywayException.invalid(Storage.cannotRead(path, e), e);
    }
  }

  private List<String> within(String path) {
    try {
      return Archives.files(path, settings);
    } catch (IOException e) {
      throw KeywayException.invalid(Storage.cannotRead(path, e), e);
    }
  }

  private static List<String> match(String glob) {
    try {
      List<String> paths = Storage.match(glob);
      if (paths.isEmpty()) {
        throw new NoSuchInput(glob);
      }
      return paths;
    } catch (IOException e) {
      throw KeywayException.invalid(Storage.cannotRead(glob, e), e);
    }
  }

  /** The columns of all the files. */
  private Schema storedSchema(boolean mayDiffer) {
    Source first = files.get(0);
    List<Field> fields = new ArrayList<>(first.schema().fields());
    for (Source file : files.subList(1, files.size())) {
      Schema known = new Schema(fields);
      Schema own = file.schema();
      boolean isAligned = own.names().equals(known.names());
      if (!isAligned && !mayDiffer) {
        requireColumns(file, first);
        requireColumns(first, file);
      }
      for (int i = 0; i < own.size(); i++) {
        int column = isAligned ? i : known.indexOf(own.name(i));
        if (column < 0) {
          fields.add(own.field(i));
        } else {
          Type common = CommonType.of(known.type(column), own.type(i));
          fields.set(
              column,
              new Field(
                  known.name(column),
                  common == null ? Type.undeclared(TextFormat.STANDARD) : common));
        }
      }
    }
    if (fields.isEmpty()) {
      throw KeywayException.invalid(
          name() + " has no columns; if it may be empty, name them in types");
    }
    return new Schema(fields);
  }

  /** Refuses a file that lacks a column of another. */
  private static void requireColumns(Source file, Source other) {
    for (String name : other.schema().names()) {
      if (file.schema().indexOf(name) < 0) {
        throw KeywayException.invalid(
            "no column %s in %s, though %s has it. %s To read it as NULL there, set missing_columns: keep"
                .formatted(
                    KeywayException.quote(name),
                    file.name(),
                    other.name(),
                    Names.suggest(name, file.schema().names())));
      }
    }
  }

  private Schema declaredSchema() {
    Schema declared = stored;
    for (Map.Entry<String, Type> entry : settings.get(FileOptions.TYPES).entrySet()) {
      Field field = stored.field(stored.require(entry.getKey(), name()));
      if (!Conversions.isPossible(field.type(), entry.getValue())) {
        throw KeywayException.invalid(
            "the column \"%s\" of %s is %s, which cannot be read as %s"
                .formatted(field.name(), name(), field.type(), entry.getValue()));
      }
      declared = declared.with(new Field(field.name(), entry.getValue()));
    }
    String fileColumn = settings.find(FileOptions.FILE_COLUMN).orElse(null);
    if (fileColumn != null && declared.indexOf(fileColumn) >= 0) {
      throw KeywayException.invalid(
          name() + " already has a column \"" + fileColumn + "\"; give file_column another name");
    }
    return fileColumn == null ? declared : declared.append(new Field(fileColumn, Type.TEXT));
  }

  @Override
  public String name() {
    return settings.path();
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public Size estimate(int[] columns) {
    return files.stream()
        .map(file -> file.estimate(present(positions(file, columns))))
        .reduce(Size::plus)
        .orElseThrow();
  }

  @Override
  public List<Split> splits(int[] columns, int parallelism) {
    return each(opened, file -> splits(file, columns, parallelism)).stream()
        .flatMap(List::stream)
        .toList();
  }

  private List<Split> splits(Opened file, int[] columns, int parallelism) {
    int[] positions = positions(file.source(), columns);
    int[] sources = new int[columns.length];
    for (int i = 0, next = 0; i < sources.length; i++) {
      sources[i] = positions[i] < 0 ? positions[i] : next++;
    }
    List<Split> splits = new ArrayList<>();
    for (Split split : file.source().splits(present(positions), parallelism)) {
      Split typed = new TypedSplit(split, file.source().name(), schema.select(columns), sources);
      splits.add(new UnchangedFileSplit(typed, file.path(), file.version()));
    }
    return splits;
  }

  /** Where one file keeps these columns, in the terms of {@link TypedSplit} if it does not. */
  private int[] positions(Source file, int[] columns) {
    boolean isAligned = file.schema().names().equals(stored.names());
    return Arrays.stream(columns)
        .map(
            column ->
                column == stored.size()
                    ? TypedSplit.FILE_NAME
                    : isAligned ? column : file.schema().indexOf(stored.name(column)))
        .toArray();
  }

  private static int[] present(int[] positions) {
    return Arrays.stream(positions).filter(position -> position >= 0).toArray();
  }
}

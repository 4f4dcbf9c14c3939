package dev.keyway.file;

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

/**
 * The files that a path or a glob matches, as one source: in name order, aligned by column name,
 * and with their declared types.
 */
public final class FileSource implements Source {
  /** The settings that apply to every format. */
  static final List<FileOption<?>> OPTIONS =
      List.of(
          FileOptions.TYPES, FileOptions.FILE_COLUMN, FileOptions.MISSING_COLUMNS, Archives.ENTRY);

  private final FileSettings settings;
  private final List<Source> files = new ArrayList<>();
  private final List<String> paths;
  private final List<FileVersion> versions = new ArrayList<>();
  private final Schema stored;
  private final Schema schema;

  /** Reads each file's header. */
  public FileSource(FileSettings settings) {
    this.settings = settings;
    paths = match(settings.path()).stream().flatMap(path -> within(path).stream()).toList();
    boolean areOptional = true;
    for (String path : paths) {
      try {
        versions.add(Storage.version(path));
        FileFormat format = Formats.toRead(path, settings);
        areOptional &= format.hasOptionalColumns();
        files.add(format.open(path, settings));
      } catch (IOException e) {
        throw KeywayException.invalid(Storage.cannotRead(path, e), e);
      }
    }
    stored = storedSchema(areOptional || FileOptions.keepsMissingColumns(settings));
    schema = declaredSchema();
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
    List<Split> splits = new ArrayList<>();
    for (int number = 0; number < files.size(); number++) {
      Source file = files.get(number);
      int[] positions = positions(file, columns);
      int[] sources = new int[columns.length];
      for (int i = 0, next = 0; i < sources.length; i++) {
        sources[i] = positions[i] < 0 ? positions[i] : next++;
      }
      for (Split split : file.splits(present(positions), parallelism)) {
        Split typed = new TypedSplit(split, file.name(), schema.select(columns), sources);
        splits.add(new UnchangedFileSplit(typed, paths.get(number), versions.get(number)));
      }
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

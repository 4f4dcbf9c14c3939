package dev.keyway.file.json;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.Field;
import dev.keyway.data.Schema;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.file.spi.FileSettings;
import dev.keyway.file.spi.NullValues;
import dev.keyway.file.spi.TypedSplit;
import dev.keyway.file.text.TextFile;
import dev.keyway.io.Size;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/**
 * One file of JSON objects, in lines or in an array. Opening it reads it once through, so its
 * columns are all the keys that it has anywhere, and a column has a type only if every value bears
 * that out.
 */
final class JsonLinesFile implements Source {

  private final TextFile file;
  private final TextFormat format;
  private final NullValues nullValues;
  private final List<JsonRange> ranges;
  private final JsonSurvey survey;
  private final Schema schema;

  JsonLinesFile(String path, FileSettings settings) throws IOException {
    file = TextFile.open(path, settings.get(FileOptions.ENCODING));
    format = settings.format();
    nullValues = NullValues.named(settings);
    ranges = JsonRange.of(file, JsonArray.of(file, settings));
    survey = JsonSurvey.of(ranges);
    Set<String> declared = new TreeSet<>(settings.get(FileOptions.TYPES).keySet());
    List<Field> fields = new ArrayList<>();
    for (String key : survey.rows() == 0 ? declared : survey.kinds().keySet()) {
      boolean isDeclared = declared.stream().anyMatch(key::equalsIgnoreCase);
      fields.add(new Field(key, isDeclared ? Type.undeclared(format) : type(key)));
    }
    schema = new Schema(fields);
  }

  private Type type(String key) {
    return switch (requireNonNull(survey.kinds().get(key))) {
      case JsonMembers.WHOLE -> Type.INT;
      // Another file of a glob may hold the same key as text with decimal commas.
      case JsonMembers.DECIMAL, JsonMembers.DECIMAL | JsonMembers.WHOLE ->
          format.decimalSeparator() == ',' ? Type.undeclared(format) : Type.DECIMAL;
      case JsonMembers.BOOLEAN -> Type.BOOLEAN;
      default -> Type.undeclared(format);
    };
  }

  @Override
  public String name() {
    return file.path();
  }

  @Override
  public Schema schema() {
    return schema;
  }

  @Override
  public Size estimate(int[] columns) {
    return new Size(survey.rows(), survey.bytes() + survey.rows() * 12 * (columns.length + 1));
  }

  @Override
  public List<Split> splits(int[] columns, int parallelism) {
    List<Split> splits = new ArrayList<>();
    // A column that is all JSON's own numbers is exact, however they are spelled.
    Schema stored =
        new Schema(
            schema.select(columns).fields().stream()
                .map(
                    field ->
                        field.type().isUndeclared() ? field : new Field(field.name(), Type.TEXT))
                .toList());
    for (JsonRange range : ranges) {
      Split texts = new JsonLinesSplit(range, stored, format, nullValues);
      splits.add(
          new TypedSplit(
              texts,
              file.path(),
              schema.select(columns),
              IntStream.range(0, columns.length).toArray()));
    }
    return splits;
  }
}

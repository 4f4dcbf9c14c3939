package dev.keyway.file.parquet;

import dev.keyway.data.Field;
import dev.keyway.data.Schema;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;

/**
 * Notes in a Parquet footer of the types that Parquet has no word for, so that they read back. A
 * note's key is {@code keyway.type.} and the column's position; its value is a type as pipeline
 * files spell it, or {@code undeclared:}, the decimal separator or a dash, and any date pattern. If
 * the first year or the day numbers are not the default, both follow, each after a line feed.
 */
final class ParquetTypeNotes {
  private static final String WRITER = "keyway version 1";
  private static final String KEY = "keyway.type.";
  private static final String UNDECLARED = "undeclared:";

  private ParquetTypeNotes() {}

  static void write(Schema schema, List<ParquetColumn> stored, FileMetaData footer) {
    footer.setCreated_by(WRITER);
    for (int i = 0; i < schema.size(); i++) {
      if (!schema.type(i).equals(stored.get(i).type())) {
        footer.addToKey_value_metadata(new KeyValue(KEY + i).setValue(spell(schema.type(i))));
      }
    }
  }

  /**
   * Notes count only in a file as Keyway wrote it: other tools keep them while changing columns.
   */
  static Schema schema(List<ParquetColumn> stored, FileMetaData footer) {
    Map<String, String> notes = new HashMap<>();
    if (WRITER.equals(footer.created_by) && footer.isSetKey_value_metadata()) {
      footer.key_value_metadata.forEach(note -> notes.put(note.key, note.value));
    }
    List<Field> fields = new ArrayList<>();
    for (ParquetColumn column : stored) {
      String note = notes.get(KEY + fields.size());
      fields.add(new Field(column.name(), note == null ? column.type() : parse(note)));
    }
    return new Schema(fields);
  }

  private static String spell(Type type) {
    TextFormat format = type.undeclared();
    return format == null
        ? type.toString()
        : UNDECLARED
            + (format.decimalSeparator() == 0 ? '-' : format.decimalSeparator())
            + Objects.toString(format.datePattern(), "")
            + (format.equals(new TextFormat(format.decimalSeparator(), format.datePattern()))
                ? ""
                : "\n" + format.firstYear() + "\n" + format.dayNumbers());
  }

  private static Type parse(String note) {
    if (!note.startsWith(UNDECLARED)) {
      return Type.parse(note);
    }
    char separator = note.charAt(UNDECLARED.length());
    String[] parts = note.substring(UNDECLARED.length() + 1).split("\n", -1);
    return Type.undeclared(
        new TextFormat(
            separator == '-' ? 0 : separator,
            parts[0].isEmpty() ? null : parts[0],
            parts.length < 3 ? TextFormat.FIRST_YEAR : Integer.parseInt(parts[1]),
            parts.length < 3
                ? TextFormat.DayNumbers.NONE
                : TextFormat.DayNumbers.valueOf(parts[2])));
  }
}

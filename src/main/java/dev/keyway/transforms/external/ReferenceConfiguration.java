package dev.keyway.transforms.external;

import dev.keyway.data.KeywayException;
import dev.keyway.file.Formats;
import dev.keyway.file.spi.FileOption;
import dev.keyway.file.spi.FileOptions;
import dev.keyway.io.Secret;
import dev.keyway.transforms.DatabaseReference;
import dev.keyway.transforms.FileReference;
import dev.keyway.transforms.JdbcConnection;
import dev.keyway.transforms.StoredReference;
import dev.keyway.transforms.row.Checks;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.beam.sdk.schemas.Schema;
import org.apache.beam.sdk.schemas.Schema.FieldType;

/** Reads the sections {@code connection} and {@code reference} of a lookup's configuration. */
final class ReferenceConfiguration {
  static final Schema CONNECTION =
      Schema.builder()
          .addNullableStringField("url")
          .addNullableStringField("user")
          .addNullableStringField("password")
          .addNullableMapField("properties", FieldType.STRING, FieldType.STRING)
          .build();

  private static final Schema IN_DATABASE =
      Schema.builder()
          .addNullableStringField("table")
          .addNullableStringField("query")
          .addNullableStringField("where")
          .build();

  private static final Schema IN_FILE = fileSchema();

  static final Schema REFERENCE =
      Schema.builder().addFields(IN_DATABASE.getFields()).addFields(IN_FILE.getFields()).build();

  private ReferenceConfiguration() {}

  /** The connection of a lookup that needs one. */
  static JdbcConnection connection(ConfigurationRow lookup) {
    ConfigurationRow settings =
        lookup
            .section("connection")
            .filter(section -> section.has("url"))
            .orElseThrow(
                () -> KeywayException.invalid("a table or a query needs a connection with a url"));
    JdbcConnection connection = JdbcConnection.to(portable(settings.text("url").orElseThrow()));
    connection = settings.apply(connection, "user", String.class, JdbcConnection::withUser);
    connection =
        settings.apply(
            connection,
            "password",
            String.class,
            (to, password) -> withProperty(to, "password", password));
    return settings.applyEach(connection, "properties", ReferenceConfiguration::withProperty);
  }

  private static JdbcConnection withProperty(JdbcConnection to, String name, String value) {
    portable(Secret.property(name, value));
    return to.withProperty(name, value);
  }

  private static String portable(String url) {
    portable(Secret.setting(url));
    return url;
  }

  private static void portable(Secret setting) {
    Checks.that(
        setting.isPortable(),
        "the connection has its password written out, and Beam keeps a transform's configuration in the job graph; write it as ${env.NAME}, and set NAME for the expansion service and each worker");
  }

  /** The file, the table or the query that a lookup's {@code reference} names. */
  static StoredReference reference(ConfigurationRow lookup, ConfigurationRow settings) {
    Checks.that(
        Stream.of("file", "table", "query").filter(settings::has).count() == 1,
        "reference needs exactly one of file, table and query");
    boolean isFile = settings.has("file");
    List<String> foreign =
        (isFile ? IN_DATABASE : IN_FILE).getFieldNames().stream().filter(settings::has).toList();
    Checks.that(
        foreign.isEmpty(),
        "a reference in a %s takes no %s"
            .formatted(isFile ? "file" : "database", String.join(" or ", foreign)));
    return isFile ? file(settings) : database(connection(lookup), settings);
  }

  private static DatabaseReference database(JdbcConnection connection, ConfigurationRow settings) {
    DatabaseReference reference =
        settings
            .text("table")
            .map(connection::table)
            .orElseGet(() -> connection.query(settings.text("query").orElseThrow()));
    return settings.apply(reference, "where", String.class, DatabaseReference::withWhere);
  }

  private static Schema fileSchema() {
    Schema.Builder schema = Schema.builder().addNullableStringField("file");
    Formats.readOptions().forEach(option -> schema.addNullableField(option.name(), type(option)));
    return schema.build();
  }

  /** Beam does not keep a map's order, so where that matters each entry is an item of a list. */
  private static FieldType type(FileOption<?> option) {
    FieldType map = FieldType.map(FieldType.STRING, FieldType.STRING);
    return switch (option.form()) {
      case TEXT -> FieldType.STRING;
      case NUMBER -> FieldType.INT32;
      case FLAG -> FieldType.BOOLEAN;
      case LIST, WORDS -> FieldType.array(FieldType.STRING);
      case MAP -> option.equals(FileOptions.TYPES) ? map : FieldType.array(map);
    };
  }

  private static FileReference file(ConfigurationRow settings) {
    FileReference file = FileReference.at(settings.text("file").orElseThrow());
    for (FileOption<?> option : Formats.readOptions()) {
      file =
          settings.apply(
              file,
              option.name(),
              Object.class,
              (of, value) -> of.withSetting(option.name(), words(value).toArray(String[]::new)));
    }
    return file;
  }

  /** A value, a list's items, or a map's keys and values in turn. */
  private static Stream<String> words(Object value) {
    if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
          .map(String::valueOf);
    }
    return value instanceof Collection<?> items
        ? items.stream().flatMap(ReferenceConfiguration::words)
        : Stream.of(value.toString());
  }
}

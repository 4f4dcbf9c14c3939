package dev.keyway.transforms.external;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Secret;
import dev.keyway.transforms.DatabaseReference;
import dev.keyway.transforms.FileReference;
import dev.keyway.transforms.JdbcConnection;
import dev.keyway.transforms.StoredReference;
import dev.keyway.transforms.row.Checks;
import java.util.List;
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

  private static final Schema IN_FILE =
      Schema.builder()
          .addNullableStringField("file")
          .addNullableMapField("types", FieldType.STRING, FieldType.STRING)
          .addNullableStringField("delimiter")
          .addNullableStringField("quote")
          .addNullableStringField("encoding")
          .addNullableInt32Field("header_row")
          .addNullableArrayField("columns", FieldType.STRING)
          .addNullableStringField("decimal_separator")
          .addNullableStringField("date_format")
          .addNullableBooleanField("trim")
          .addNullableStringField("file_column")
          .addNullableStringField("sheet")
          .build();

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

  private static FileReference file(ConfigurationRow settings) {
    FileReference file = FileReference.at(settings.text("file").orElseThrow());
    file = settings.applyEach(file, "types", FileReference::withType);
    file =
        settings.apply(
            file,
            "delimiter",
            String.class,
            (of, text) -> of.withDelimiter(text.equals("tab") ? '\t' : one("delimiter", text)));
    file =
        settings.apply(
            file,
            "quote",
            String.class,
            (of, text) -> of.withQuote(text.equals("none") ? '\0' : one("quote", text)));
    file =
        settings.apply(
            file,
            "decimal_separator",
            String.class,
            (of, text) -> of.withDecimalSeparator(one("decimal_separator", text)));
    file = settings.apply(file, "encoding", String.class, FileReference::withEncoding);
    file = settings.apply(file, "header_row", Integer.class, FileReference::withHeaderRow);
    file = settings.apply(file, "date_format", String.class, FileReference::withDateFormat);
    file = settings.apply(file, "file_column", String.class, FileReference::withFileColumn);
    file = settings.apply(file, "sheet", String.class, FileReference::withSheet);
    file = file.withColumns(settings.list("columns").toArray(String[]::new));
    return settings.find("trim", Boolean.class).orElse(true) ? file : file.withoutTrimming();
  }

  private static char one(String setting, String text) {
    Checks.that(
        text.length() == 1,
        setting + " is " + KeywayException.quote(text) + "; it must be one character");
    return text.charAt(0);
  }
}

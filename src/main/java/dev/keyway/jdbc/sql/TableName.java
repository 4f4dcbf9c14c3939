package dev.keyway.jdbc.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.Bytes;
import dev.keyway.data.KeywayException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table's name as its database spells it. A part that the database lacks is empty. */
public record TableName(String catalog, String schema, String name) implements Serializable {
  private static final Pattern PART =
      Pattern.compile(
          "\\s*+(?:\"((?:[^\"]|\"\")++)\"|\\[((?:[^]]|]])++)]|`([^`]++)`|([^.\"\\[`][^.]*+))\\s*+(\\.|$)");

  /** One part of a name as a user wrote it. */
  public record Part(String text, boolean quoted) {}

  /** Reads {@code name}, {@code schema.name} or {@code catalog.schema.name}. */
  public static List<Part> parse(String written) {
    List<Part> parts = new ArrayList<>();
    Matcher part = PART.matcher(written);
    while (parts.size() < 3 && part.lookingAt()) {
      if (part.group(1) != null) {
        parts.add(new Part(part.group(1).replace("\"\"", "\""), true));
      } else if (part.group(2) != null) {
        parts.add(new Part(part.group(2).replace("]]", "]"), true));
      } else {
        parts.add(
            part.group(3) != null
                ? new Part(part.group(3), true)
                : new Part(part.group(4).strip(), false));
      }
      if (part.group(5).isEmpty()) {
        return parts;
      }
      part.region(part.end(), written.length());
    }
    throw KeywayException.invalid(
        KeywayException.quote(written)
            + " is not a table's name; write name or schema.name, with \"quotes\" round a part that has a dot");
  }

  /** Whether a name in a query could mean this table. */
  public boolean mayBe(String written) {
    List<Part> parts =
        written.chars().filter(next -> next == '.').count() > 2 ? List.of() : parse(written);
    int last = parts.size() - 1;
    return last >= 0
        && parts.get(last).text().equalsIgnoreCase(name)
        && (last == 0 || schema.isEmpty() || parts.get(last - 1).text().equalsIgnoreCase(schema));
  }

  public String sql(SqlSyntax syntax) {
    return Stream.of(catalog, schema, name)
        .filter(part -> !part.isEmpty())
        .map(syntax::quote)
        .collect(Collectors.joining("."));
  }

  /** The number under which every run locks this table. */
  public long lock() {
    byte[] bytes = ("keyway " + schema + "." + name).toLowerCase(Locale.ROOT).getBytes(UTF_8);
    return Bytes.hash(bytes, 0, bytes.length);
  }

  /** The name under which a run reserves this table for longer than a transaction. */
  public TableName reservation() {
    return new TableName(catalog, schema, name + " (reserved)");
  }

  /** Whether it is one of these, by schema and name in any case. */
  public boolean isAmong(List<TableName> tables) {
    return tables.stream().anyMatch(table -> table.lock() == lock());
  }

  /** Each table once, in the order in which all runs lock, so that none waits in a circle. */
  public static List<TableName> inLockOrder(List<TableName> tables) {
    return tables.stream().distinct().sorted(Comparator.comparingLong(TableName::lock)).toList();
  }

  /** The name of its {@link #lock}. */
  public String lockName() {
    return "keyway_" + Long.toHexString(lock());
  }

  /** Equal for one table, given what {@code Catalog#server} says of its database. */
  public String id(String server) {
    return server + "/" + catalog + "/" + schema + "/" + name;
  }
}

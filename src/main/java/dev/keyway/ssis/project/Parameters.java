package dev.keyway.ssis.project;

import dev.keyway.data.Type.Kind;
import dev.keyway.ssis.expression.SqlExpression;
import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.NameAllocator;
import dev.keyway.ssis.model.Remarks;
import dev.keyway.ssis.model.Xml;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.time.temporal.TemporalAccessor;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The parameters of one package's pipeline files. Each is declared when it is first used. */
public final class Parameters {
  /** The parameter, and the setting, for the zone of the machine that ran the package. */
  public static final String TIME_ZONE = "time_zone";

  private static final DateTimeFormatter STORED_DATE =
      DateTimeFormatter.ofPattern(
          "[M/d/uuuu[ h:mm:ss a]][uuuu-MM-dd['T'][ ][HH:mm:ss]]", Locale.US);

  private final NameAllocator names =
      new NameAllocator(
          "file",
          "file_name",
          "file_stem",
          "error",
          "run_started",
          "run_started_local",
          TIME_ZONE,
          "env");
  private final Map<Object, String> byOwner = new HashMap<>();
  private final Map<String, Map<String, Object>> declarations = new LinkedHashMap<>();

  private final Set<String> computed = new HashSet<>();
  private final Map<String, Computation> pending = new LinkedHashMap<>();

  /** A variable that an entry works out just before the task that needs it. */
  public record Computation(String name, String expression, Remarks remarks) {}

  /** The name of a variable for the value, which a data flow's file declares so as to run alone. */
  String compute(String label, SqlExpression value, Remarks remarks) {
    return pending
        .computeIfAbsent(
            value.text(),
            text -> {
              String name = declare(new Object(), label, value.type(), Optional.empty());
              computed.add(name);
              return new Computation(name, text, remarks);
            })
        .name();
  }

  /** The computations that have been asked for since the last call. */
  public List<Computation> takeComputations() {
    List<Computation> taken = List.copyOf(pending.values());
    pending.clear();
    return taken;
  }

  public boolean isComputed(String name) {
    return computed.contains(name);
  }

  /** The name of the owner's parameter, which is required if it has no default. */
  String declare(Object owner, String label, DataType type, Optional<String> defaultValue) {
    return byOwner.computeIfAbsent(
        Map.entry(owner, defaultValue),
        unused -> {
          Map<String, Object> declaration = new LinkedHashMap<>();
          if (!type.is(Kind.TEXT) || defaultValue.isEmpty()) {
            declaration.put("type", type.keywayName());
          }
          defaultValue.ifPresent(value -> declaration.put("default", value));
          String name = newName(label);
          declarations.put(name, declaration);
          return name;
        });
  }

  void declareTimeZone() {
    declarations.put(
        TIME_ZONE,
        Map.of("description", "The time zone of the machine that ran SSIS, such as Europe/Paris."));
  }

  /** Whether a task has read the variable's stored value. */
  public boolean isStoredValueRead(Variable variable) {
    return byOwner.containsKey(Map.entry(variable, storedValue(variable)));
  }

  /** A name that no other parameter or variable has. */
  public String newName(String label) {
    return names.claim(label, "value");
  }

  public Map<String, Map<String, Object>> declarations() {
    return declarations;
  }

  /** The variable's stored value as Keyway reads it, if it has one that may be used. */
  static Optional<String> storedValue(Variable variable) {
    return variable.required() ? Optional.empty() : storedValue(variable.type(), variable.value());
  }

  /** A value that a package stores, as Keyway reads it. */
  public static Optional<String> storedValue(DataType type, String value) {
    if (value.isBlank() && !type.is(Kind.TEXT)) {
      return Optional.empty();
    }
    return switch (type.kind()) {
      case BOOLEAN -> Optional.of(String.valueOf(Xml.isTrue(value)));
      case TIMESTAMP -> timestamp(value);
      default -> Optional.of(value);
    };
  }

  private static Optional<String> timestamp(String value) {
    try {
      TemporalAccessor parsed = STORED_DATE.parseBest(value, LocalDateTime::from, LocalDate::from);
      LocalDateTime time =
          parsed instanceof LocalDate date ? date.atStartOfDay() : (LocalDateTime) parsed;
      return Optional.of(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }
}

package dev.keyway.expression.function;

import dev.keyway.data.KeywayException;
import dev.keyway.data.Type;
import dev.keyway.expression.eval.Kernel;
import dev.keyway.expression.eval.Moments;
import dev.keyway.expression.eval.Node;
import dev.keyway.expression.eval.RowFailure;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalQuery;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A template of PostgreSQL's TO_CHAR or SQL Server's FORMAT. Names are in English. */
final class DateTemplate {
  private static final Pattern POSTGRES_PART =
      Pattern.compile(
          "\"[^\"]*\"|(?i:SSSS|TZ)|(?i:(FM)?(YYYY|YY|MONTH|MON|MM|DDD|DD|DAY|DY|HH24|HH12|HH|MI|SS|MS|US|FF[1-9]|AM|PM|Q))|(?s:.)");
  private static final Pattern DOT_NET_PART =
      Pattern.compile("\"[^\"]*\"|'[^']*'|([a-zA-Z])\\1*|(?s:.)");
  private static final String POSTGRES_PATTERNS =
      "YYYY=uuuu YY=uu MONTH=MMMM MON=MMM MM=MM DDD=DDD DD=dd DAY=EEEE DY=EEE HH24=HH HH12=hh HH=hh"
          + " MI=mm SS=ss MS=SSS US=SSSSSS AM=a PM=a Q=Q ";
  private static final String DOT_NET_PATTERNS =
      "yyyy=uuuu yy=uu MMMM=MMMM MMM=MMM MM=MM M=M dddd=EEEE ddd=EEE dd=dd d=d HH=HH H=H hh=hh h=h"
          + " mm=mm m=m ss=ss s=s tt=a ";

  /**
   * A field or some literal text.
   *
   * @param pattern its {@code java.time} pattern; empty for literal text
   */
  private record Part(String written, String pattern) {
    boolean isNumber() {
      return !pattern.isEmpty() && !pattern.matches("MMM+|E+|a");
    }
  }

  private final List<Part> parts = new ArrayList<>();
  private final boolean copiesCase;

  private DateTemplate(boolean copiesCase) {
    this.copiesCase = copiesCase;
  }

  static DateTemplate ofPostgres(String template) {
    DateTemplate result = new DateTemplate(true);
    for (Matcher part = POSTGRES_PART.matcher(template); part.find(); ) {
      if (part.group(2) == null) {
        result.addLiteral(part.group());
        continue;
      }
      String key = part.group(2).toUpperCase(Locale.ROOT);
      String pattern =
          key.startsWith("FF") ? "S".repeat(key.charAt(2) - '0') : find(key, POSTGRES_PATTERNS);
      result.parts.add(
          new Part(part.group(2), part.group(1) == null ? pattern : unpadded(pattern)));
    }
    return result;
  }

  static DateTemplate ofDotNet(String template) {
    if (template.length() == 1) {
      throw KeywayException.invalid(
          "a format of one letter depends on the locale; spell it out, as in yyyy-MM-dd");
    }
    DateTemplate result = new DateTemplate(false);
    for (Matcher part = DOT_NET_PART.matcher(template); part.find(); ) {
      String key = part.group();
      String pattern = key.matches("f{1,9}") ? key.replace('f', 'S') : find(key, DOT_NET_PATTERNS);
      if (pattern.isEmpty()) {
        result.addLiteral(key);
      } else {
        result.parts.add(new Part(key, pattern));
      }
    }
    return result;
  }

  private static String find(String key, String patterns) {
    return Arrays.stream(patterns.split(" ", -1))
        .filter(pair -> pair.startsWith(key + "="))
        .map(pair -> pair.substring(key.length() + 1))
        .findFirst()
        .orElse("");
  }

  private static String unpadded(String pattern) {
    return pattern.matches("MM|dd|DDD|HH|hh|mm|ss") ? pattern.substring(0, 1) : pattern;
  }

  private void addLiteral(String text) {
    if (Character.isLetter(text.charAt(0)) && !text.equals("T") && !text.equals("Z")) {
      throw KeywayException.invalid(
          "the template has no field "
              + KeywayException.quote(text)
              + "; put literal text in double quotes");
    }
    boolean isQuoted = text.length() > 1 && (text.charAt(0) == '"' || text.charAt(0) == '\'');
    parts.add(new Part(isQuoted ? text.substring(1, text.length() - 1) : text, ""));
  }

  Node print(Node moment) {
    if (moment.kind() == Type.Kind.TIME
        && parts.stream().anyMatch(part -> part.pattern().matches("[uMdDEQ]+"))) {
      throw KeywayException.invalid("a time has no date to print");
    }
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder();
    for (Part part : parts) {
      if (part.pattern().isEmpty()) {
        builder.appendLiteral(part.written());
      } else if (copiesCase && !part.isNumber()) {
        appendNames(part, builder);
      } else {
        builder.appendPattern(part.pattern());
      }
    }
    DateTimeFormatter formatter = builder.toFormatter(Locale.ENGLISH);
    return Kernel.strict(
        "TO_CHAR",
        Type.TEXT,
        List.of(moment),
        (in, row, out) -> out.appendString(formatter.format(Moments.dateTime(in[0], row))));
  }

  /** Names in the case that the template has: MON, Mon or mon. */
  private static void appendNames(Part part, DateTimeFormatterBuilder builder) {
    ChronoField field =
        switch (part.pattern().charAt(0)) {
          case 'M' -> ChronoField.MONTH_OF_YEAR;
          case 'E' -> ChronoField.DAY_OF_WEEK;
          default -> ChronoField.AMPM_OF_DAY;
        };
    DateTimeFormatter english = DateTimeFormatter.ofPattern(part.pattern(), Locale.ENGLISH);
    Map<Long, String> names = new HashMap<>();
    for (long value = field.range().getMinimum(); value <= field.range().getMaximum(); value++) {
      String name = english.format(LocalDate.EPOCH.atStartOfDay().with(field, value));
      if (Character.isLowerCase(part.written().charAt(0))) {
        name = name.toLowerCase(Locale.ROOT);
      } else if (Character.isUpperCase(part.written().charAt(1))) {
        name = name.toUpperCase(Locale.ROOT);
      }
      names.put(value, name);
    }
    builder.appendText(field, names);
  }

  /** Reads the call's first argument. Blank text is NULL. */
  Node read(CallArguments call, Type type) {
    DateTimeFormatter parser = parser(type.equals(Type.TIME));
    TemporalQuery<?> query =
        type.equals(Type.TIME)
            ? LocalTime::from
            : type.equals(Type.DATE) ? LocalDate::from : LocalDateTime::from;
    return call.compute(
        type,
        (in, row, out) -> {
          String text = in[0].getString(row).strip();
          try {
            out.append(text.isEmpty() ? null : parser.parse(text, query));
          } catch (DateTimeException e) {
            throw new RowFailure(
                "the text is not a "
                    + (type.equals(Type.TIME) ? "time" : "date")
                    + " in that form");
          }
        });
  }

  private DateTimeFormatter parser(boolean readsTime) {
    // In a time that ends with its seconds, those may be left out or have a fraction.
    boolean endsWithSeconds =
        readsTime
            && parts.size() > 2
            && parts.get(parts.size() - 1).pattern().equals("ss")
            && !parts.get(parts.size() - 2).isNumber();
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    for (int i = 0; i < parts.size(); i++) {
      if (endsWithSeconds && i == parts.size() - 2) {
        builder.optionalStart();
      }
      Part part = parts.get(i);
      boolean isPacked =
          (i > 0 && parts.get(i - 1).isNumber())
              || (i + 1 < parts.size() && parts.get(i + 1).isNumber());
      if (part.pattern().isEmpty()) {
        builder.appendLiteral(part.written());
      } else if (part.pattern().equals("uu")) {
        builder.appendValueReduced(ChronoField.YEAR, 2, 2, 1970);
      } else {
        builder.appendPattern(isPacked ? part.pattern() : unpadded(part.pattern()));
      }
    }
    if (endsWithSeconds) {
      builder.appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true).optionalEnd();
    }
    if (!(readsTime || has("u+")) || has("hh?") != has("a")) {
      throw KeywayException.invalid(
          "the template needs "
              + (readsTime ? "" : "a year, and ")
              + "for hours HH24, or HH12 with AM");
    }
    if (!has("D+")) {
      builder
          .parseDefaulting(ChronoField.MONTH_OF_YEAR, 1)
          .parseDefaulting(ChronoField.DAY_OF_MONTH, 1);
    }
    if (!has("hh?")) {
      builder.parseDefaulting(ChronoField.HOUR_OF_DAY, 0);
    }
    return builder.toFormatter(Locale.ENGLISH).withResolverStyle(ResolverStyle.STRICT);
  }

  private boolean has(String pattern) {
    return parts.stream().anyMatch(part -> part.pattern().matches(pattern));
  }
}

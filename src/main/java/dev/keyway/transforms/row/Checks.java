package dev.keyway.transforms.row;

import static java.util.Objects.requireNonNull;

import dev.keyway.data.ColumnBuilder;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Value;
import java.time.Duration;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.Row;
import org.jspecify.annotations.Nullable;

/** Checks the arguments of the Java API. */
public final class Checks {
  private static final int LONGEST_DAYS = 3650;

  private Checks() {}

  public static void that(boolean holds, String problem) {
    if (!holds) {
      throw KeywayException.invalid(problem);
    }
  }

  /** Returns a text that says something. */
  public static String text(String subject, @Nullable String text) {
    that(
        text != null && !text.isBlank(),
        subject + " is " + KeywayException.quote(text) + "; it must not be empty");
    return requireNonNull(text);
  }

  /** Returns a duration that is more than zero, and short enough to add to any clock. */
  public static Duration duration(String call, org.joda.time.Duration given) {
    Duration duration = Duration.ofMillis(given.getMillis());
    that(
        given.getMillis() > 0 && duration.toDays() <= LONGEST_DAYS,
        "%s is %s; it must be more than zero, and at most %s days"
            .formatted(call, given, LONGEST_DAYS));
    return duration;
  }

  /** A caller's object as a typed value. */
  public static Value value(@Nullable Object object) {
    that(object != null, "a default or a parameter is null; leave a default out to get NULL");
    FieldCodec codec = FieldCodec.ofValue(requireNonNull(object));
    ColumnBuilder column = new ColumnBuilder(codec.type(), 1);
    codec.writer().write(object, column);
    return new Value(codec.type(), column.build().get(0));
  }

  public static void hasSchema(String subject, PCollection<Row> rows) {
    that(rows.hasSchema(), subject + " has no schema; call setRowSchema on it");
  }

  /** Refuses a reference that a lookup could not read to its end, or whose windows it would mix. */
  public static void reference(String subject, PCollection<Row> rows) {
    hasSchema(subject, rows);
    that(
        rows.isBounded() == PCollection.IsBounded.BOUNDED,
        subject + " is unbounded; a lookup needs bounded rows");
    that(
        StowedWindows.isGlobal(rows),
        subject
            + " is windowed or triggered; every row looks in all of it, so put it in the global window");
  }
}

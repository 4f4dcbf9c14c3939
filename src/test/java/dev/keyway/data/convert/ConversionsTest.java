package dev.keyway.data.convert;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Batch;
import dev.keyway.data.BatchCodec;
import dev.keyway.data.ByteBuilder;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.TextFormat;
import dev.keyway.data.Type;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConversionsTest {
  private static String convert(Type from, String text, String to) {
    Column column = Conversions.convert(Column.of(Type.TEXT, text), from, Rejects.FAIL);
    StringBuilder problems = new StringBuilder();
    Column converted =
        Conversions.convertExactly(
            column, Type.parse(to), (row, problem) -> problems.append(problem));
    return problems.isEmpty() ? String.valueOf(converted.text(0)) : problems.toString();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      007                            | int           | 7
      7.00                           | int           | 7
      -9223372036854775808           | int           | -9223372036854775808
      1e3                            | int           | 1000
      1,234.50                       | decimal       | 1234.50
      -0.05                          | decimal(5,3)  | -0.050
      12345678901234567890.123456789 | decimal       | 12345678901234567890.123456789
      0.1                            | double        | 0.1
      1e10                           | double        | 10000000000
      Yes                            | boolean       | true
      2024-02-29 00:00:00            | date          | 2024-02-29
      1969-12-31 23:59:59.123456789  | timestamp     | 1969-12-31T23:59:59.123456789
      2024-03-01T01:00+02:00         | timestamptz   | 2024-02-29T23:00:00Z
      9:05                           | time          | 09:05:00
      0x01FF                         | bytes         | \\x01ff
      '  '                           | int           | null
      {123E4567-E89B-12D3-A456-426614174000} | uuid  | 123e4567-e89b-12d3-a456-426614174000
      """)
  void readsText(String text, String type, String expected) {
    assertThat(convert(Type.TEXT, text, type), is(expected));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      text      | 7.5                    | int          | does not fit int
      text      | 9223372036854775808    | int          | does not fit int
      text      | 1000                   | decimal(5,2) | does not fit decimal(5,2)
      text      | 1e9999                 | decimal      | does not fit decimal
      text      | 1,5                    | decimal      | decimal_separator
      text      | 1,234                  | int          | decimal_separator
      text      | 03/04/2024             | date         | date_format
      text      | 2023-02-29             | date         | is not a date
      text      | 2024-02-30             | date         | is not a date
      text      | 2024-04-31             | date         | is not a date
      text      | 2024-13-01             | date         | is not a date
      text      | 2024-00-10             | date         | is not a date
      text      | 2024-01-00             | date         | is not a date
      text      | 202:-01-01             | date         | is not a date
      text      | 2/24-01-01             | date         | is not a date
      text      | 2024-01-01T00:00+01:00 | timestamp    | timestamptz
      timestamp | 2024-01-01 00:00:01    | date         | has a time of day
      decimal   | 1.005                  | decimal(5,2) | without losing digits
      int       | 2                      | boolean      | neither 0 nor 1
      int       | 9007199254740993       | double       | without losing digits
      """)
  void refusesToLoseOrGuess(String from, String text, String to, String expected) {
    assertThat(convert(Type.parse(from), text, to), containsString(expected));
  }

  @Test
  void readsDatesAsTheCalendarHasThem() {
    for (LocalDate day = LocalDate.of(0, 1, 1); day.getYear() < 10_000; day = day.plusDays(29)) {
      assertThat(Conversions.parse(day.toString(), Type.DATE), is(day));
    }
  }

  @Test
  void undeclaredTextKeepsItsFilesFormat() {
    Type german = Type.undeclared(new TextFormat(',', "dd.MM.yyyy"));
    assertThat(convert(german, "1.234,5", "decimal"), is("1234.5"));
    assertThat(convert(german, "03.04.2024 7:30", "timestamp"), is("2024-04-03T07:30:00"));
  }

  @Test
  void everyKindSurvivesTheCodec() throws IOException {
    Batch batch =
        Batch.of(
            Column.of(Type.TEXT, "é", null, ""),
            Column.of(
                Type.DECIMAL,
                new BigDecimal("1.10"),
                new BigDecimal("123456789012345678901234567890.5"),
                null),
            Column.of(
                Type.TIMESTAMP,
                null,
                LocalDateTime.of(1, 1, 1, 0, 0, 0, 1),
                LocalDateTime.of(9999, 12, 31, 23, 59)),
            Column.of(Type.DOUBLE, -0.5, Double.NaN, null));
    Schema schema =
        new Schema(
            Arrays.stream(batch.columns()).map(column -> new Field("c", column.type())).toList());
    ByteBuilder bytes = new ByteBuilder(0);
    BatchCodec.encode(batch, bytes);
    Batch read = BatchCodec.read(new ByteArrayInputStream(bytes.toArray()), schema);
    for (int row = 0; row < batch.size(); row++) {
      assertThat(read.texts(row), is(batch.texts(row)));
      assertThat(read.origin(row), is(batch.origin(row)));
    }
  }
}

package dev.keyway.match;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.data.convert.Conversions;
import dev.keyway.match.hash.FirstRows;
import dev.keyway.match.hash.KeyTable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeysTest {
  private static boolean equal(
      String leftType, String left, String rightType, String right, Ignore... ignore) {
    Field one = new Field("one", Type.parse(leftType));
    Field other = new Field("other", Type.parse(rightType));
    Comparison comparison = Comparison.between(one, other, Set.of(ignore));
    return key(one, left, comparison).same(0, key(other, right, comparison), 0);
  }

  private static Column key(Field field, String text, Comparison comparison) {
    Batch batch = Batch.of(Column.of(field.type(), Conversions.parse(text, field.type())));
    return new Keys(List.of(field), new int[1], List.of(comparison), false)
        .encode(batch, Rejects.FAIL);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      text    | 'a  '      | text        | a                        | true
      text    | ' a'       | text        | a                        | false
      text    | a          | text        | A                        | false
      text    | e\u0301    | text        | \u00e9                   | true
      text    | 007        | text        | 7                        | false
      text    | 007        | int         | 7                        | true
      int     | 7          | decimal     | 7.0000000000000000000000 | true
      double  | 0.1        | decimal     | 0.100                    | true
      double  | -0.0       | double      | 0                        | true
      date    | 2024-01-01 | timestamp   | 2024-01-01 00:00         | true
      date    | 2024-01-01 | timestamptz | 2024-01-01T01:00+01:00   | true
      date    | 2024-01-01 | timestamp   | 2024-01-01 00:00:00.001  | false
      """)
  void comparesByValue(
      String leftType, String left, String rightType, String right, boolean expected) {
    assertThat(equal(leftType, left, rightType, right), is(expected));
  }

  @ParameterizedTest
  @CsvSource({"int, -70", "decimal, 7.50", "boolean, true", "date, 2024-01-10", "time, 10:00"})
  void aKeyDoesNotDependOnTheRestOfItsColumn(String typeName, String text) {
    Type type = Type.parse(typeName);
    Object value = Conversions.parse(text, type);
    Column alone = Keys.encodeExactly(Batch.of(Column.of(type, value, value)));
    Column withNull = Keys.encodeExactly(Batch.of(Column.of(type, value, null)));
    assertThat(alone.same(1, withNull, 0), is(true));
  }

  @Test
  void aNoBreakSpaceIsASpace() {
    assertThat(equal("text", "New\u00A0York\u00A0", "text", "New York"), is(true));
    assertThat(equal("text", "q\u0301\u202Fb", "text", "q\u0301 b"), is(true));
    assertThat(equal("text", "a\u00A0b", "text", "ab"), is(false));
  }

  @Test
  void ignoresOnlyWhatItIsTold() {
    assertThat(equal("text", "Straße", "text", "STRASSE", Ignore.CASE), is(true));
    assertThat(equal("text", "Łódź", "text", "Lodz", Ignore.ACCENTS), is(true));
    assertThat(equal("text", "Łódź", "text", "lodz", Ignore.ACCENTS), is(false));
    assertThat(equal("text", " a \u00a0b", "text", "a b", Ignore.SPACES), is(true));
    assertThat(equal("text", "ab", "text", "a b", Ignore.SPACES), is(false));
  }

  @Test
  void theTableNumbersKeysAsAMapWould() {
    Random random = new Random(7);
    Object[] texts =
        Stream.generate(() -> "\0".repeat(random.nextInt(16)) + random.nextInt(3000))
            .limit(50_000)
            .toArray();
    Map<Object, Integer> numbers = new HashMap<>();
    int[] expected =
        Arrays.stream(texts)
            .mapToInt(text -> numbers.computeIfAbsent(text, key -> numbers.size()))
            .toArray();
    KeyTable table = new KeyTable(0);
    assertThat(table.add(Column.of(Type.TEXT, texts)), is(expected));
    assertThat(table.find(Column.of(Type.TEXT, texts)), is(expected));
    assertThat(
        table.find(Column.of(Type.TEXT, "absent", null)),
        is(new int[] {KeyTable.NONE, KeyTable.NONE}));
  }

  @Test
  void theFirstRowOfAKeyWinsWhateverTheOrderOfArrival() {
    Schema schema = Schema.of(new Field("k", Type.TEXT), new Field("v", Type.INT));
    FirstRows first = new FirstRows(schema);
    Batch late =
        Batch.of(Column.of(Type.TEXT, "a", "b"), Column.of(Type.INT, 3, 4))
            .withOrigins(row -> row + 10);
    Batch early = Batch.of(Column.of(Type.TEXT, "b", "b"), Column.of(Type.INT, 1, 2));
    Stream.of(late, early).forEach(batch -> first.add(batch, batch.column(0)));
    Batch rows = first.build();
    assertThat(
        List.of(rows.texts(0), rows.texts(1)), is(List.of(List.of("b", "1"), List.of("a", "3"))));
  }
}

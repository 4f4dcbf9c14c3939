package dev.keyway.transforms.row;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.sameInstance;

import dev.keyway.data.Column;
import dev.keyway.data.Type;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RecentStringsTest {
  private final RecentStrings strings = new RecentStrings();
  private final FieldCodec.Reader reader = strings.reader();

  @Test
  void sharesAShortValueAndALongOneOfTheSameBytes() {
    Column names = Column.of(Type.TEXT, "FR", "The French Republic");
    Column taken = names.gather(new int[] {1}, 1);

    assertThat(reader.read(Column.of(Type.TEXT, "FR"), 0), sameInstance(reader.read(names, 0)));
    assertThat(reader.read(taken, 0), sameInstance(reader.read(names, 1)));
  }

  @Test
  void tellsApartValuesThatLieAtTheSamePlace() {
    List<String> texts =
        List.of(
            "",
            "\0",
            "\0\0",
            "é",
            "12345678",
            "12345678\0",
            "123456789012345",
            "123456789012346",
            "1234567890123456",
            "1234567890123457");

    texts.forEach(text -> assertThat(reader.read(Column.of(Type.TEXT, text), 0), is(text)));
    texts.forEach(
        text -> assertThat(strings.reader().read(Column.of(Type.TEXT, text), 0), is(text)));
  }

  @Test
  void readsMoreValuesThanItRemembers() {
    Object[] texts = IntStream.range(0, 40_000).mapToObj(i -> "n".repeat(i % 17) + i).toArray();
    Column column = Column.of(Type.TEXT, texts);

    assertThat(
        IntStream.range(0, texts.length).mapToObj(row -> reader.read(column, row)).toList(),
        is(List.of(texts)));
  }
}

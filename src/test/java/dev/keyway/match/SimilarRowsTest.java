package dev.keyway.match;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Field;
import dev.keyway.data.KeywayException;
import dev.keyway.data.Rejects;
import dev.keyway.data.Schema;
import dev.keyway.data.Type;
import dev.keyway.match.fuzzy.Minimums;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is similar, and how surely. */
class SimilarRowsTest {
  private static final List<String> OTHERS =
      List.of("Orchard Dental Clinic", "Kestrel Marine", "上海港务集团", "Новая Заря", "Lund");

  private static Batch texts(List<String> texts) {
    return Batch.of(
        Column.of(Type.TEXT, texts.toArray()),
        Column.of(
            Type.INT, IntStream.range(0, texts.size()).mapToObj(row -> (long) row).toArray()));
  }

  private static Matcher matcher(List<String> reference) {
    Schema schema = Schema.of(new Field("name", Type.TEXT), new Field("id", Type.INT));
    Condition similar = new Condition(0, Relation.SIMILAR, 0, Comparison.of(Type.TEXT));
    return new Matcher(
        new MatchRule(
            schema, schema, List.of(similar), false, Multiple.FAIL, List.of(), new int[] {1}),
        texts(reference),
        Rejects.FAIL);
  }

  private static SimilarRow best(String input, List<String> reference) {
    return matcher(reference).similarRows(texts(List.of(input))).apply(0).get(0);
  }

  private static SimilarRow amongOthers(String input, String stored) {
    return best(input, Stream.concat(Stream.of(stored), OTHERS.stream()).toList());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "CAFE MULLER | Café Müller",
        "O'Hara & Co. | ohara co",
        "A.B.C. Tools | ABC Tools",
        "555-0100 | 5550100",
        "ＫＩＴＡ　１２ | Kita 12",
        "STRASSE | Straße",
        "مُحَمَّد | محمد"
      })
  void caseAccentsAndPunctuationDoNotCount(String input, String stored) {
    assertThat(amongOthers(input, stored), is(new SimilarRow(0, 1, 1)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Olso | Oslo",
        "Jhon Lee | John Lee",
        "Intl Freight Svcs | International Freight Services",
        "Lindqvist, Marit | Marit Lindqvist",
        "M Lindqvist | Marit Lindqvist",
        "Birchwood Dairy | Birchwood Dairy Cooperative",
        "Birchwood Dairy Ltd | Birchwood Dairy",
        "Birch Wood Diary | Birchwood Dairy",
        "Tartu UP | Tartu University Press",
        "Пекарня Ромашка | Пекарня Рамашка",
        "北京大学出板社 | 北京大学出版社",
        "한빛전쟈 | 한빛전자",
        "บริษัทนำใสไทย | บริษัทน้ำใสไทย"
      })
  void aVariantMatches(String input, String stored) {
    SimilarRow best = amongOthers(input, stored);
    assertThat(best.row(), is(0));
    assertThat(best.toString(), best.reaches(Minimums.DEFAULT), is(true));
    assertThat(best.similarity(), lessThan(1.0));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Osmo Lindqvist | Marit Lindqvist",
        "Canal Works 2 | Canal Works 1",
        "Annual Report 2018 | Annual Report 2019",
        "Aspirin 1.5 | Aspirin 15",
        "Birchwood Motors | Birchwood Dairy",
        "Limited | Birchwood Dairy Limited"
      })
  void anotherThingMisses(String input, String stored) {
    SimilarRow best = amongOthers(input, stored);
    assertThat(best.toString(), best.reaches(Minimums.DEFAULT), is(false));
  }

  @Test
  void theNearestOfSeveralExactMatchesWins() {
    List<String> reference = List.of("C", "C#", "c++", "C++");
    assertThat(best("C++", reference), is(new SimilarRow(3, 1, 1)));
    assertThat(best("c#", reference), is(new SimilarRow(1, 1, 1)));
    assertThat(best("C?", reference), is(new SimilarRow(0, 1, 0.25)));
  }

  @Test
  void confidenceFallsWithARivalAndSimilarityDoesNot() {
    SimilarRow alone = best("Marit Lindqvest", List.of("Marit Lindqvist", "Marit Aho"));
    SimilarRow contested = best("Marit Lindqvest", List.of("Marit Lindqvist", "Marit Lindqvast"));
    assertThat(alone.confidence(), greaterThan(0.9));
    assertThat(contested.confidence(), lessThan(0.5));
    assertThat(contested.similarity(), is(alone.similarity()));
  }

  private static String word(Random random) {
    return random
        .ints(4 + random.nextInt(5), 'a', 'z' + 1)
        .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
        .toString();
  }

  @Test
  void theReferenceTeachesWhichWordsAreDecisive() {
    Random random = new Random(1);
    List<String> paired = new ArrayList<>(List.of("Tampere Rowing Cup men"));
    List<String> single = new ArrayList<>(paired);
    for (int i = 0; i < 300; i++) {
      String name = word(random) + " " + word(random);
      paired.addAll(List.of(name + " men", name + " women"));
      single.addAll(List.of(name + " men", word(random) + " " + word(random) + " women"));
    }
    assertThat(best("Tampere Rowing Cup women", single).reaches(Minimums.DEFAULT), is(true));
    assertThat(best("Tampere Rowing Cup women", paired).reaches(Minimums.DEFAULT), is(false));
  }

  @Test
  void misspeltRowsAreFoundAmongManyThatShareAWord() {
    Random random = new Random(2);
    List<String> words = Stream.generate(() -> word(random)).limit(2000).toList();
    List<String> reference =
        Stream.generate(
                () ->
                    words.get(random.nextInt(2000))
                        + " "
                        + words.get(random.nextInt(2000))
                        + " trading limited")
            .distinct()
            .limit(80_000)
            .toList();
    List<String> input =
        reference.subList(79_000, 80_000).stream()
            .map(name -> new StringBuilder(name).deleteCharAt(random.nextInt(9)).toString())
            .toList();
    Matcher matcher = matcher(reference);
    IntFunction<List<SimilarRow>> found = matcher.similarRows(texts(input));
    assertThat(
        IntStream.range(0, 1000)
            .filter(row -> found.apply(row).get(0).row() == 79_000 + row)
            .count(),
        greaterThan(985L));
    assertThat(matcher.similarRows(texts(input.subList(7, 8))).apply(0), is(found.apply(7)));
  }

  @Test
  void veryLongTextIsComparedToItsEnd() {
    Random random = new Random(3);
    String text = String.join(" ", Stream.generate(() -> word(random)).limit(20_000).toList());
    assertThat(best(text + " b", List.of(text + " a", text + " b")), is(new SimilarRow(1, 1, 1)));
    assertThat(amongOthers(text + " b", text + " a").similarity(), lessThan(1.0));
  }

  @Test
  void rowsThatTheHeapCannotIndexAreRefused() {
    KeywayException refusal =
        assertThrows(
            KeywayException.class,
            () ->
                SimilarText.requireRoom(texts(OTHERS), new int[] {0}, 100, "an equality to match"));
    assertThat(refusal.getMessage(), containsString("add an equality to match"));
  }
}

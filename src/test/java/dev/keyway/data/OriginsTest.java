package dev.keyway.data;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.is;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OriginsTest {
  private static final int[] SPLITS = {0, 14, 15, 254, 255, 4094, 4095, Origins.MOST_SPLITS};
  private static final long[] LINES = {
    0, 1, 8191, 8192, (1 << 20) - 1, 1 << 20, (1 << 27) - 1, 1 << 27, (1L << 34) - 1
  };

  private static void assertAscending(List<Long> origins) {
    assertThat(origins, is(origins.stream().sorted().distinct().toList()));
  }

  @Test
  void keepSplitAndLineAndTheirOrderAtEveryWidth() {
    List<Long> origins = new ArrayList<>();
    for (int split : SPLITS) {
      for (long line : LINES) {
        origins.add(Origins.ofRank(split, line));
        assertThat(Origins.split(Origins.ofRank(split, line)), is(-1L));
      }
      for (long line : LINES) {
        long origin = Origins.ofBranch(Origins.ofCopy(Origins.of(split, line), 2, 3), 1, 2);
        assertThat(
            List.of(Origins.split(origin), Origins.line(origin)), contains((long) split, line));
        origins.add(origin);
      }
    }
    assertAscending(origins);
  }

  @Test
  void copiesOfCopiesKeepTheirOrder() {
    Random random = new Random(1);
    List<Long> origins = List.of(Origins.of(200, 100_000_000), Origins.of(200, 100_000_001));
    for (int most : new int[] {5000, 3, 9, 2}) {
      List<Long> copies = new ArrayList<>();
      for (long origin : origins) {
        int count = 1 + random.nextInt(most);
        IntStream.range(0, count)
            .forEach(number -> copies.add(Origins.ofCopy(origin, number, count)));
      }
      origins = copies;
      assertAscending(origins);
    }
  }

  @Test
  void aRowsBranchesComeInTurnWithAllTheirCopies() {
    long row = Origins.of(0, 2);
    long second = Origins.ofBranch(row, 1, 3);
    assertAscending(
        List.of(
            Origins.ofBranch(Origins.ofCopy(row, 0, 2), 0, 3),
            Origins.ofBranch(Origins.ofCopy(row, 1, 2), 0, 3),
            Origins.ofCopy(second, 0, 2),
            Origins.ofCopy(second, 1, 2),
            Origins.ofBranch(row, 2, 3),
            Origins.of(0, 3)));
  }

  @Test
  void copiesStayOnTheirLineWhenTheBitsRunOut() {
    long origin = Origins.of(7, 9);
    for (int i = 0; i < 100; i++) {
      origin = Origins.ofBranch(Origins.ofCopy(origin, 999, 1000), 4, 5);
    }
    assertThat(List.of(Origins.split(origin), Origins.line(origin)), contains(7L, 9L));
  }
}

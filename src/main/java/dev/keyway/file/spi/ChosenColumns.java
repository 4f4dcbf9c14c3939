package dev.keyway.file.spi;

import dev.keyway.data.Schema;
import dev.keyway.io.Size;
import dev.keyway.io.Source;
import dev.keyway.io.Split;
import java.util.Arrays;
import java.util.List;

/** Some columns of a file, so that the others are never read. */
public record ChosenColumns(Source file, int[] chosen) implements Source {
  /** The named columns, or all if none is named. */
  public static Source of(Source file, List<String> names) {
    return names.isEmpty()
        ? file
        : new ChosenColumns(
            file,
            names.stream().mapToInt(name -> file.schema().require(name, file.name())).toArray());
  }

  @Override
  public String name() {
    return file.name();
  }

  @Override
  public Schema schema() {
    return file.schema().select(chosen);
  }

  @Override
  public Size estimate(int[] columns) {
    return file.estimate(stored(columns));
  }

  @Override
  public List<Split> splits(int[] columns, int parallelism) {
    return file.splits(stored(columns), parallelism);
  }

  private int[] stored(int[] columns) {
    return Arrays.stream(columns).map(column -> chosen[column]).toArray();
  }
}

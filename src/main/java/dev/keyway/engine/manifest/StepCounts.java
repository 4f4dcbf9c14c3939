package dev.keyway.engine.manifest;

import dev.keyway.io.Part;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.ListCoder;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.jspecify.annotations.Nullable;

/** What a step did, in one task or in all. */
public final class StepCounts implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final Coder<@Nullable String> TEXT = NullableCoder.of(StringUtf8Coder.of());
  private static final Coder<List<@Nullable String>> KEYS = ListCoder.of(TEXT);

  private final Map<String, Long> counts = new LinkedHashMap<>();
  private final List<Staged> parts = new ArrayList<>();
  private final Map<List<@Nullable String>, Miss> misses = new HashMap<>();
  private final List<Sample> samples = new ArrayList<>();

  /** A part, with whether its rows have crossed a shuffle, and the origin of the first. */
  private record Staged(boolean isShuffled, long origin, Part part) implements Serializable {}

  /**
   * A key that found no match, how many rows brought it, and the first one's origin.
   *
   * @param shortLists how many of the tasks that listed it left other keys out
   * @param hint why it missed, if its task could tell
   */
  public record Miss(
      List<@Nullable String> key, long rows, long origin, int shortLists, @Nullable String hint)
      implements Serializable {}

  /** A row to show. */
  public record Sample(long origin, List<@Nullable String> values) implements Serializable {}

  public void add(String counter, long amount) {
    counts.merge(counter, amount, Long::sum);
  }

  public void add(boolean isShuffled, long firstOrigin, Part part) {
    parts.add(new Staged(isShuffled, firstOrigin, part));
  }

  public void add(Miss miss) {
    misses.merge(
        miss.key(),
        miss,
        (one, other) ->
            new Miss(
                one.key(),
                one.rows() + other.rows(),
                Math.min(one.origin(), other.origin()),
                one.shortLists() + other.shortLists(),
                one.hint()));
  }

  public void add(Sample sample) {
    samples.add(sample);
  }

  public void add(StepCounts other) {
    other.counts.forEach(this::add);
    parts.addAll(other.parts);
    other.misses.values().forEach(this::add);
    samples.addAll(other.samples);
  }

  /** The counts and the missing keys so far. */
  public StepCounts countsAndMisses() {
    StepCounts copy = new StepCounts();
    counts.forEach(copy::add);
    misses.values().forEach(copy::add);
    return copy;
  }

  /** Writes the counts and the missing keys. */
  public void write(DataOutputStream out) throws IOException {
    out.writeInt(counts.size());
    for (Map.Entry<String, Long> count : counts.entrySet()) {
      out.writeUTF(count.getKey());
      out.writeLong(count.getValue());
    }
    out.writeInt(misses.size());
    for (Miss miss : misses.values()) {
      KEYS.encode(miss.key(), out);
      out.writeLong(miss.rows());
      out.writeLong(miss.origin());
      out.writeInt(miss.shortLists());
      TEXT.encode(miss.hint(), out);
    }
  }

  public static StepCounts read(DataInputStream in) throws IOException {
    StepCounts stepCounts = new StepCounts();
    for (int left = in.readInt(); left > 0; left--) {
      stepCounts.add(in.readUTF(), in.readLong());
    }
    for (int left = in.readInt(); left > 0; left--) {
      stepCounts.add(
          new Miss(KEYS.decode(in), in.readLong(), in.readLong(), in.readInt(), TEXT.decode(in)));
    }
    return stepCounts;
  }

  public long count(String counter) {
    return counts.getOrDefault(counter, 0L);
  }

  /** The staged parts, in the order of their rows; those that were shuffled come last. */
  public List<Part> parts() {
    return parts.stream()
        .sorted(Comparator.comparing(Staged::isShuffled).thenComparingLong(Staged::origin))
        .map(Staged::part)
        .toList();
  }

  /** The commonest missing keys. */
  public List<Miss> misses(int most) {
    return misses.values().stream()
        .sorted(Comparator.comparingLong(Miss::rows).reversed().thenComparingLong(Miss::origin))
        .limit(most)
        .toList();
  }

  /** The first rows to show. */
  public List<List<@Nullable String>> samples(int most) {
    return samples.stream()
        .sorted(Comparator.comparingLong(Sample::origin))
        .limit(most)
        .map(Sample::values)
        .toList();
  }
}

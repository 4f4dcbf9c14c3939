package dev.keyway.engine.exchange;

import dev.keyway.engine.manifest.Workspace;
import dev.keyway.io.Size;
import dev.keyway.io.Storage;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.ListCoder;

/**
 * Sends the blocks of neighbouring buckets through a shuffle as one, which points to a list of them
 * in a file. Tasks and buckets both grow with the input, so an element for each pair of them would
 * outgrow the Direct Runner's heap.
 */
public final class BlockLists {
  private static final Coder<List<ShuffleBlock>> LIST = ListCoder.of(new ShuffleBlockCoder());

  private BlockLists() {}

  /**
   * What a task sends for its blocks of an exchange: one element for each range of buckets.
   *
   * @param blocks in the order of their buckets, from bucket 0
   * @param leastKeys how many keys the shuffle needs to keep every thread busy
   */
  static List<ShuffleBlock> write(
      List<ShuffleBlock> blocks, int buckets, int leastKeys, Workspace workspace)
      throws IOException {
    // The square root keeps both the elements and the blocks under one key few.
    int keys = Math.max(leastKeys, (int) Math.sqrt(buckets));
    if (buckets <= keys) {
      return blocks;
    }
    String path = workspace.newLocalPath("lists-");
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    List<ShuffleBlock> lists = new ArrayList<>();
    for (Map.Entry<Integer, List<ShuffleBlock>> range :
        group(blocks.stream(), block -> block.bucket() * keys / buckets).entrySet()) {
      lists.add(
          pointer(range.getKey(), range.getValue(), new BlockContent.Listed(path, bytes.size())));
      LIST.encode(range.getValue(), bytes);
    }
    try (OutputStream out = Storage.create(path)) {
      bytes.writeTo(out);
    }
    return lists;
  }

  private static ShuffleBlock pointer(int key, List<ShuffleBlock> listed, BlockContent list) {
    ShuffleBlock first = listed.get(0);
    return new ShuffleBlock(
        first.exchange(),
        key,
        list,
        listed.stream().map(ShuffleBlock::size).reduce(Size::plus).orElseThrow(),
        listed.stream().mapToLong(ShuffleBlock::firstOrigin).min().orElseThrow(),
        first.counts());
  }

  /** The blocks of each bucket, out of some that may be lists. */
  public static SortedMap<Integer, List<ShuffleBlock>> byBucket(List<ShuffleBlock> blocks) {
    return group(
        blocks.stream()
            .flatMap(
                block ->
                    block.content() instanceof BlockContent.Listed list
                        ? read(list).stream()
                        : Stream.of(block)),
        ShuffleBlock::bucket);
  }

  /** The same without their keys, in order, with only one range of buckets in memory at a time. */
  static Stream<List<ShuffleBlock>> eachBucket(List<ShuffleBlock> blocks) {
    return group(blocks.stream(), ShuffleBlock::bucket).values().stream()
        .flatMap(range -> byBucket(range).values().stream());
  }

  private static SortedMap<Integer, List<ShuffleBlock>> group(
      Stream<ShuffleBlock> blocks, Function<ShuffleBlock, Integer> key) {
    return blocks.collect(Collectors.groupingBy(key, TreeMap::new, Collectors.toList()));
  }

  static List<ShuffleBlock> read(BlockContent.Listed list) {
    try (InputStream in = new BufferedInputStream(Storage.open(list.path(), list.offset()))) {
      return LIST.decode(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}

package dev.keyway.engine.exchange;

import dev.keyway.spill.SpillFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The blocks that Beam's shuffle brought under one key, kept so that they can be read again. A
 * runner may give a large group only once, and as it streams from disk. So the first blocks stay in
 * memory, and the rest go to a local file that does not outlive the process.
 */
public final class ReceivedBlocks implements Closeable {
  private final Path folder;
  private final Map<Integer, List<ShuffleBlock>> byExchange = new HashMap<>();
  private long spareBytes;
  private @Nullable FileChannel file;

  /** Holds up to {@code heapBytes} in memory, and spills the rest into {@code folder}. */
  public ReceivedBlocks(Path folder, long heapBytes) {
    this.folder = folder;
    spareBytes = heapBytes;
  }

  public void add(ShuffleBlock block) throws IOException {
    spareBytes -= block.size().bytes();
    byExchange
        .computeIfAbsent(block.exchange(), exchange -> new ArrayList<>())
        .add(
            spareBytes < 0 && block.content() instanceof InlineBatches inline
                ? block.withContent(spill(inline.encode()))
                : block);
  }

  private BlockContent spill(List<byte[]> batches) throws IOException {
    if (file == null) {
      file = SpillFile.create(folder);
    }
    OutputStream out = Channels.newOutputStream(file);
    long[] offsets = new long[batches.size()];
    for (int i = 0; i < offsets.length; i++) {
      offsets[i] = file.position();
      out.write(batches.get(i));
    }
    return new BlockContent.Spilled(file, offsets);
  }

  /** The blocks of one exchange, which can be read until this is closed. */
  public List<ShuffleBlock> of(Exchange exchange) {
    return byExchange.getOrDefault(exchange.id(), List.of());
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}

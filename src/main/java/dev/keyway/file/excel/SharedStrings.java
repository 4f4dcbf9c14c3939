package dev.keyway.file.excel;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.ByteBuilder;
import dev.keyway.spill.HeapBudget;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A workbook's table of texts, read only as far as cells ask for it, and held as UTF-8. */
final class SharedStrings {
  private static final int BLOCK = 1024;

  /** Texts that lie end to end; {@code starts} has one entry more than there are texts. */
  private record Block(byte[] bytes, int[] starts) {}

  private final XmlPart part;
  private final List<Block> blocks = new ArrayList<>();
  private final ByteBuilder pending = new ByteBuilder(0);
  private final long mostBytes = HeapBudget.SHARED_STRINGS.bytes();
  private int[] starts = new int[BLOCK + 1];
  private int count;
  private long bytes;

  SharedStrings(XmlPart part) throws IOException {
    this.part = part;
    part.nextChild(0);
  }

  String get(int index) throws IOException {
    while (index >= count) {
      readOne();
    }
    Block block =
        index / BLOCK < blocks.size()
            ? blocks.get(index / BLOCK)
            : new Block(pending.array(), starts);
    int start = block.starts[index % BLOCK];
    return new String(block.bytes, start, block.starts[index % BLOCK + 1] - start, UTF_8);
  }

  private void readOne() throws IOException {
    if (!part.nextChild(1, "si")) {
      throw part.damaged(null);
    }
    pending.writeText(part.richText());
    starts[count++ % BLOCK + 1] = pending.size();
    // The pending texts count three times: for their array's spare room, and for their copy.
    if (bytes + 3L * pending.size() > mostBytes) {
      throw new IOException(
          "its texts take more than the limit of a third of the heap; raise -Xmx in KEYWAY_JAVA_OPTS, or save the data as CSV");
    }
    if (count % BLOCK == 0) {
      blocks.add(new Block(pending.toArray(), starts));
      bytes += pending.size() + 4L * BLOCK;
      pending.resize(0);
      starts = new int[BLOCK + 1];
    }
  }

  /** Tests the table's checksum. */
  void finish() throws IOException {
    part.finish();
  }
}

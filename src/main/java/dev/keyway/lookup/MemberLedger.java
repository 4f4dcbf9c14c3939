package dev.keyway.lookup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyway.data.Batch;
import dev.keyway.data.Bytes;
import dev.keyway.data.Column;
import dev.keyway.engine.Context;
import dev.keyway.engine.Job;
import dev.keyway.engine.manifest.Failure;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.io.Storage;
import dev.keyway.match.Keys;
import dev.keyway.step.Counters;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.util.List;
import java.util.UUID;

/**
 * Counts the members that a run has added, over all attempts. They outlive an attempt that fails,
 * and its counts do not. So before each commit a hash of every new key goes to the staging folder,
 * and the launcher counts the distinct ones. If the commit never came, a retry adds the same keys.
 */
public final class MemberLedger {
  private static final int HASHES_A_PASS = 1 << 21;

  private MemberLedger() {}

  private static String prefix(String step) {
    return "members-" + UUID.nameUUIDFromBytes(step.getBytes(UTF_8)) + "-";
  }

  /** Notes keys that are about to be committed, where a runner may repeat the task. */
  static void note(Batch keys, Context context) {
    Job job = context.job();
    if (job.workspace() != null && !job.workers().isLocal()) {
      note(keys, context.step().name(), job.workspace());
    }
  }

  static void note(Batch keys, String step, Workspace workspace) {
    Column encoded = Keys.encodeExactly(keys);
    ByteBuffer hashes = ByteBuffer.allocate(Long.BYTES * keys.size());
    for (int row = 0; row < keys.size(); row++) {
      hashes.putLong(Bytes.hash(encoded.bytes(), encoded.offset(row), encoded.length(row)));
    }
    try (OutputStream out = Storage.create(workspace.newPath(prefix(step)))) {
      out.write(hashes.array());
    } catch (IOException e) {
      throw Failure.explain(e);
    }
  }

  /** Raises a finished lookup's count by the members that its failed attempts added. */
  public static void settle(String step, StepCounts counts, Workspace workspace) {
    try {
      List<String> files = workspace.list(prefix(step));
      long noted = 0;
      for (String file : files) {
        noted += Storage.size(file) / Long.BYTES;
      }
      long counted = counts.count(Counters.INSERTED);
      if (noted > counted) {
        int passes = (int) (noted / HASHES_A_PASS) + 1;
        long distinct = 0;
        for (int pass = 0; pass < passes; pass++) {
          distinct += countDistinct(files, pass, passes);
        }
        counts.add(Counters.INSERTED, distinct - counted);
      }
    } catch (IOException e) {
      throw Failure.explain(e);
    }
  }

  private static int countDistinct(List<String> files, int pass, int passes) throws IOException {
    LongSet distinct = new LongOpenHashSet();
    for (String file : files) {
      try (InputStream in = Storage.open(file)) {
        LongBuffer hashes = ByteBuffer.wrap(in.readAllBytes()).asLongBuffer();
        while (hashes.hasRemaining()) {
          long hash = hashes.get();
          if (Keys.bucket(hash, passes) == pass) {
            distinct.add(hash);
          }
        }
      }
    }
    return distinct.size();
  }
}

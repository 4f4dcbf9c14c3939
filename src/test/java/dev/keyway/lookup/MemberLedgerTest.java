package dev.keyway.lookup;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.keyway.data.Batch;
import dev.keyway.data.Column;
import dev.keyway.data.Type;
import dev.keyway.engine.manifest.StepCounts;
import dev.keyway.engine.manifest.Workspace;
import dev.keyway.step.Counters;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemberLedgerTest {
  private static Batch keys(Object... texts) {
    return Batch.of(Column.of(Type.TEXT, texts));
  }

  @Test
  void eachMemberCountsOnceWhicheverAttemptAddedIt(@TempDir Path folder) {
    Workspace workspace = new Workspace(folder.toString());
    // The first attempt committed one round and died in the second, which the next one repeated.
    MemberLedger.note(keys("a", "b", "c"), "customer", workspace);
    MemberLedger.note(keys("d", "e"), "customer", workspace);
    MemberLedger.note(keys("d", "e"), "customer", workspace);
    MemberLedger.note(keys("x"), "product", workspace);
    StepCounts counts = new StepCounts();
    counts.add(Counters.INSERTED, 2);
    MemberLedger.settle("customer", counts, workspace);
    assertThat(counts.count(Counters.INSERTED), is(5L));
  }
}

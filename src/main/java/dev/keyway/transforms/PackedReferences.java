package dev.keyway.transforms;

import dev.keyway.lookup.LookupSettings;
import dev.keyway.transforms.row.Blocks;
import dev.keyway.transforms.row.Checks;
import dev.keyway.transforms.row.PackRows;
import dev.keyway.transforms.row.RowLayout;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The PCollections that a group looks up in, as one PCollection of blocks.
 *
 * @param layouts in the order of the blocks' keys
 */
record PackedReferences(Blocks blocks, Map<LookupSpec.Target, RowLayout> layouts) {
  /** Packs only the fields that the lookups name. Null if they look in no PCollection. */
  static @Nullable PackedReferences of(LookupGroup group) {
    Map<LookupSpec.Target, RowLayout> layouts = new LinkedHashMap<>();
    List<Blocks> parts = new ArrayList<>();
    for (LookupSpec lookup : group.lookups()) {
      if (lookup.target() instanceof LookupSpec.InRows in && !layouts.containsKey(in)) {
        RowLayout layout = lookup.plan(() -> layout(in, group.users(in)));
        layouts.put(in, layout);
        parts.add(
            Blocks.pack(
                lookup.step().name() + " pack reference",
                in.rows(),
                new PackRows(parts.size(), layout, true)));
      }
    }
    return parts.isEmpty()
        ? null
        : new PackedReferences(Blocks.flatten(group.name() + " references", parts), layouts);
  }

  private static RowLayout layout(LookupSpec.InRows in, List<LookupSettings> users) {
    Checks.reference(in.name(), in.rows());
    return RowLayout.ofReference(
        in.rows().getSchema(), users.stream().flatMap(LookupSettings::referenceColumns).toList());
  }

  PackedReferences with(Blocks others) {
    return new PackedReferences(others, layouts);
  }
}

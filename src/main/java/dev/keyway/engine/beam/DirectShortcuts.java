package dev.keyway.engine.beam;

import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.transforms.PTransform;
import org.apache.beam.sdk.transforms.View;
import org.apache.beam.sdk.util.construction.SplittableParDo;
import org.apache.beam.sdk.values.PBegin;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionView;
import org.apache.beam.sdk.values.PCollectionViews;

/**
 * Transforms in the form that the Direct Runner would rewrite them to, which shortens a run's
 * start. They use Beam's internals, so each falls back to the public way if Beam has changed.
 */
final class DirectShortcuts {
  private DirectShortcuts() {}

  /** Spares the splittable DoFn that {@link Read} expands to, and that the runner would undo. */
  static <T> PTransform<PBegin, PCollection<T>> read(Read.Bounded<T> read) {
    try {
      return new SplittableParDo.PrimitiveBoundedRead<>(read);
    } catch (LinkageError beamHasChanged) {
      return read;
    }
  }

  /** Spares the copy that {@link View#asIterable} begins with. */
  static <T> PCollectionView<Iterable<T>> view(String name, PCollection<T> elements) {
    try {
      PCollectionView<Iterable<T>> view =
          PCollectionViews.iterableView(
              elements,
              elements.getCoder()::getEncodedTypeDescriptor,
              elements.getWindowingStrategy());
      elements.apply(name, View.CreatePCollectionView.of(view));
      return view;
    } catch (LinkageError beamHasChanged) {
      return elements.apply(name, View.asIterable());
    }
  }
}

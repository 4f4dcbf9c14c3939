package dev.keyway.engine.beam;

import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.Enumeration;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.options.PipelineOptionsRegistrar;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.reflect.DoFnInvokers;
import org.apache.beam.sdk.transforms.resourcehints.ResourceHints;
import org.apache.beam.sdk.util.SerializableUtils;

/** The work that Beam does once in a JVM, done on another thread while a run is planned. */
public final class Preparation {
  private Preparation() {}

  /**
   * Returns at once. Beam may afterwards know no option by its name, so whoever parses options must
   * register or name their interfaces.
   */
  public static void start() {
    inBackground(Preparation::prepare);
  }

  /**
   * Returns at once. Beam generates a class for each DoFn when a task first needs it, and the first
   * takes long; for a runner in this JVM, this one's is made while the runner starts.
   */
  public static void generateInvoker(DoFn<?, ?> fn) {
    inBackground(() -> DoFnInvokers.invokerFor(fn));
  }

  private static void inBackground(Runnable work) {
    Runnable optional =
        () -> {
          try {
            work.run();
          } catch (LinkageError beamHasChanged) {
            // The job does this work itself when it needs it.
          }
        };
    Thread preparing = new Thread(optional, "keyway-prepare");
    preparing.setDaemon(true);
    preparing.start();
  }

  /**
   * In the order in which a job needs them: its options, its model, then its DoFn as bytes and as a
   * generated class.
   */
  private static void prepare() {
    loadOptionsFactory();
    PipelineOptionsFactory.create();
    ResourceHints.create();
    DoFnInvokers.invokerFor(SerializableUtils.clone(new FusedStagesFn<>("", "", null)));
  }

  /** Beam would check every interface of options that it finds against all the others. */
  private static void loadOptionsFactory() {
    Thread thread = Thread.currentThread();
    ClassLoader loader = thread.getContextClassLoader();
    thread.setContextClassLoader(new WithoutOptions(loader));
    PipelineOptionsFactory.getRegisteredOptions();
    thread.setContextClassLoader(loader);
  }

  private static final class WithoutOptions extends ClassLoader {
    WithoutOptions(ClassLoader parent) {
      super(parent);
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
      return name.endsWith(PipelineOptionsRegistrar.class.getName())
          ? Collections.emptyEnumeration()
          : super.getResources(name);
    }
  }
}

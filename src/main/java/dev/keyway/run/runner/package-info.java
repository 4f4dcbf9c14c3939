/** The Beam runners, set up for Keyway's jobs. */
@NullMarked
package dev.keyway.run.runner;

import org.jspecify.annotations.NullMarked;

/** Checks a pipeline's steps against the real files and tables, and plans its job. */
@NullMarked
package dev.keyway.pipeline.plan;

import org.jspecify.annotations.NullMarked;

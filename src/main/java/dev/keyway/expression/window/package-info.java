/**
 * Window functions over sorted rows. Each reads its rows through cursors that only move forward, so
 * a partition need not fit in memory.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.expression.window;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

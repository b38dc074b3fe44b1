-- Every statement of the default `roughsql reduce --table loans`, in DuckDB, for the table of the
-- other plans. Lists of constants are left out, so a statement that differs from an earlier one
-- only in its data is not written again.
-- Written by `python tests/engines/plans.py`; a test fails when the planner's SQL differs.

-- Counting the labels

SELECT
  x,
  shown,
  w,
  copies,
  records,
  squares
FROM (
  SELECT
    x,
    shown,
    CAST(SUM(w) AS BIGINT) AS w,
    CAST(SUM(copies) AS BIGINT) AS copies,
    CAST(SUM(records) AS BIGINT) AS records,
    SUM(CAST(copies AS DOUBLE) * copies) - (
      CAST(CAST(SUM(copies) AS BIGINT) AS DOUBLE) * CAST(CAST(SUM(copies) AS BIGINT) AS DOUBLE) * CAST('0.00398406374501992' AS DOUBLE)
    ) AS squares
  FROM (
    SELECT
      CAST("repaid" AS TEXT) COLLATE "C" AS x,
      CAST("repaid" AS TEXT) COLLATE "C" AS shown,
      CAST(FLOOR(
        ABS(
          CASE
            WHEN "income" BETWEEN (
              -1000000
            ) AND 1000000
            THEN CAST("income" AS DOUBLE) * CAST('9222109257.62524' AS DOUBLE)
            WHEN ABS(CAST("income" AS DOUBLE)) < 10000000000000000
            THEN CAST("income" AS DOUBLE) * CAST('0.9222109257625241' AS DOUBLE)
            ELSE CAST('757954402940302.5' AS DOUBLE)
          END + (
            CAST(CAST('0x' || LEFT(SHA256(COALESCE(CAST(CAST("owner" AS TEXT) COLLATE "C" AS TEXT), '?') || ','), 7) AS BIGINT) AS DOUBLE) * CAST('1420571.580830845' AS DOUBLE)
          )
        )
      ) AS BIGINT) % 2147483647 % 251 AS bucket,
      CAST(SUM(CAST(1 AS BIGINT)) AS BIGINT) AS w,
      CAST(SUM(CAST(1 AS BIGINT)) AS BIGINT) AS copies,
      COUNT(*) AS records
    FROM loans AS t
    GROUP BY
      1,
      2,
      3
  ) AS t
  GROUP BY
    1,
    2
) AS t
LIMIT 10010;

-- Drawing a sample

CREATE TEMPORARY TABLE roughsql_run_1 AS
SELECT
  *
FROM (
  SELECT
    CAST(CASE d WHEN 'n' THEN 0 ELSE 1 END AS BIGINT) AS y,
    v0,
    v1,
    v2,
    w
  FROM (
    SELECT
      NULLIF(CAST("income" AS DOUBLE), CAST('NaN' AS DOUBLE)) AS v0,
      CAST("owner" AS TEXT) COLLATE "C" AS v1,
      CAST("purpose" AS TEXT) COLLATE "C" AS v2,
      CAST(1 AS BIGINT) AS w,
      CAST("repaid" AS TEXT) COLLATE "C" AS d
    FROM loans AS t
  ) AS t
) AS t;

SELECT
  y,
  CAST(SUM(w) AS BIGINT),
  SUM(x)
FROM (
  SELECT
    y AS y,
    w,
    0 AS x
  FROM roughsql_run_1 AS t
) AS t
GROUP BY
  1;

-- Measuring the columns

SELECT
  COUNT(*),
  COUNT(v0),
  MIN(v0),
  MAX(v0),
  MIN(CASE WHEN v0 <> FLOOR(v0) THEN v0 END),
  COUNT(v1),
  COUNT(v2)
FROM roughsql_run_1 AS t;

SELECT
  c,
  COUNT(*)
FROM (
  SELECT
    c,
    k
  FROM (
    SELECT
      UNNEST([1, 2]) AS c,
      UNNEST([CAST(v1 AS TEXT), CAST(v2 AS TEXT)]) AS k
    FROM roughsql_run_1 AS t
  ) AS t
  WHERE
    NOT k IS NULL
  GROUP BY
    1,
    2
) AS t
GROUP BY
  1;

SELECT
  CAST(SUM(w) AS BIGINT)
FROM roughsql_run_1 AS t;

SELECT
  c,
  k
FROM (
  SELECT
    UNNEST([1]) AS c,
    UNNEST([v2]) AS k
  FROM roughsql_run_1 AS t
) AS t
WHERE
  NOT k IS NULL
GROUP BY
  1,
  2;

SELECT
  tile,
  MIN(v),
  MAX(n),
  CAST(SUM(n) AS BIGINT),
  COUNT(*),
  CAST(SUM(CASE WHEN n = 1 THEN 1 ELSE 0 END) AS BIGINT),
  CAST(SUM(CASE WHEN n = 2 THEN 1 ELSE 0 END) AS BIGINT)
FROM (
  SELECT
    v,
    n,
    NTILE(100) OVER (ORDER BY v) AS tile
  FROM (
    SELECT
      v,
      CAST(SUM(w) AS BIGINT) AS n
    FROM (
      SELECT
        v1 AS v,
        y AS y,
        w AS w
      FROM roughsql_run_1 AS t
    ) AS t
    WHERE
      NOT v IS NULL
    GROUP BY
      1
  ) AS t
) AS t
GROUP BY
  1;

CREATE TEMPORARY TABLE roughsql_run_2 AS
SELECT
  v0,
  v1,
  v2,
  n,
  hits,
  ROW_NUMBER() OVER (
    ORDER BY (
      (
        (
          (
            (
              h % 2147483647
            ) * 682380143
          ) + 1755256513
        ) % 2147483647
      ) * (
        (
          (
            (
              h % 2147483647
            ) * 421652597
          ) + 1898120058
        ) % 2147483647
      )
    ) % 2147483647, v0, v1, v2
  ) AS place
FROM (
  SELECT
    *,
    CAST(FLOOR(
      ABS(
        CASE
          WHEN v0 BETWEEN (
            -1000000
          ) AND 1000000
          THEN CAST(v0 AS DOUBLE) * CAST('9222109257.62524' AS DOUBLE)
          WHEN ABS(CAST(v0 AS DOUBLE)) < 10000000000000000
          THEN CAST(v0 AS DOUBLE) * CAST('0.9222109257625241' AS DOUBLE)
          ELSE CAST('757954402940302.5' AS DOUBLE)
        END + (
          CAST(CAST('0x' || LEFT(SHA256(COALESCE(CAST(v1 AS TEXT), '?') || ',' || COALESCE(CAST(v2 AS TEXT), '?') || ','), 7) AS BIGINT) AS DOUBLE) * CAST('1420571.580830845' AS DOUBLE)
        )
      )
    ) AS BIGINT) % 2147483647 AS h
  FROM (
    SELECT
      v0,
      v1,
      v2,
      COUNT(*) AS n,
      CAST(SUM(CASE WHEN y = 1 THEN 1 ELSE 0 END) AS BIGINT) AS hits
    FROM roughsql_run_1 AS t
    GROUP BY
      1,
      2,
      3
  ) AS t
) AS t;

SELECT
  COUNT(*),
  CAST(SUM(n) AS BIGINT),
  CAST(SUM(hits) AS BIGINT)
FROM roughsql_run_2 AS t;

SELECT
  0,
  COUNT(*),
  SUM(CAST(different AS DOUBLE) * (
    CAST(different AS DOUBLE) - 1
  ))
FROM (
  SELECT
    v0,
    COUNT(*) AS different,
    CAST(SUM(n) AS BIGINT) AS n,
    CAST(SUM(hits) AS BIGINT) AS hits
  FROM roughsql_run_2 AS t
  GROUP BY
    1
) AS t
UNION ALL
(
  SELECT
    1,
    COUNT(*),
    SUM(CAST(different AS DOUBLE) * (
      CAST(different AS DOUBLE) - 1
    ))
  FROM (
    SELECT
      v1,
      COUNT(*) AS different,
      CAST(SUM(n) AS BIGINT) AS n,
      CAST(SUM(hits) AS BIGINT) AS hits
    FROM roughsql_run_2 AS t
    GROUP BY
      1
  ) AS t
  UNION ALL
  SELECT
    2,
    COUNT(*),
    SUM(CAST(different AS DOUBLE) * (
      CAST(different AS DOUBLE) - 1
    ))
  FROM (
    SELECT
      v2,
      COUNT(*) AS different,
      CAST(SUM(n) AS BIGINT) AS n,
      CAST(SUM(hits) AS BIGINT) AS hits
    FROM roughsql_run_2 AS t
    GROUP BY
      1
  ) AS t
);

SELECT
  m.place,
  MAX(
    CASE WHEN t.v1 = m.v1 THEN CAST(29 AS BIGINT) ELSE 0 END + CASE WHEN t.v2 = m.v2 THEN CAST(46 AS BIGINT) ELSE 0 END
  )
FROM roughsql_run_2 AS t
CROSS JOIN (
  SELECT
    *
  FROM roughsql_run_2 AS t
  WHERE
    place <= 60
) AS m
WHERE
  m.place <> t.place
GROUP BY
  1;

SELECT
  0,
  COUNT(*),
  SUM(CAST(different AS DOUBLE) * (
    CAST(different AS DOUBLE) - 1
  ))
FROM (
  SELECT
    v1,
    v2,
    COUNT(*) AS different,
    CAST(SUM(n) AS BIGINT) AS n,
    CAST(SUM(hits) AS BIGINT) AS hits
  FROM roughsql_run_2 AS t
  GROUP BY
    1,
    2
) AS t
UNION ALL
(
  SELECT
    1,
    COUNT(*),
    SUM(CAST(different AS DOUBLE) * (
      CAST(different AS DOUBLE) - 1
    ))
  FROM (
    SELECT
      v2,
      COUNT(*) AS different,
      CAST(SUM(n) AS BIGINT) AS n,
      CAST(SUM(hits) AS BIGINT) AS hits
    FROM roughsql_run_2 AS t
    GROUP BY
      1
  ) AS t
  UNION ALL
  SELECT
    2,
    COUNT(*),
    SUM(CAST(different AS DOUBLE) * (
      CAST(different AS DOUBLE) - 1
    ))
  FROM (
    SELECT
      v1,
      COUNT(*) AS different,
      CAST(SUM(n) AS BIGINT) AS n,
      CAST(SUM(hits) AS BIGINT) AS hits
    FROM roughsql_run_2 AS t
    GROUP BY
      1
  ) AS t
);

-- Dealing the folds

CREATE TEMPORARY TABLE roughsql_run_3 AS
SELECT
  *,
  (
    CAST(DENSE_RANK() OVER (PARTITION BY pattern_hash ORDER BY v0, v2, v1) AS BIGINT) * 2147483647
  ) + pattern_hash AS pattern
FROM (
  SELECT
    *,
    CAST(FLOOR(
      ABS(
        CASE
          WHEN v0 BETWEEN (
            -1000000
          ) AND 1000000
          THEN CAST(v0 AS DOUBLE) * CAST('9222109257.62524' AS DOUBLE)
          WHEN ABS(CAST(v0 AS DOUBLE)) < 10000000000000000
          THEN CAST(v0 AS DOUBLE) * CAST('0.9222109257625241' AS DOUBLE)
          ELSE CAST('757954402940302.5' AS DOUBLE)
        END + (
          CAST(CAST('0x' || LEFT(SHA256(COALESCE(CAST(v2 AS TEXT), '?') || ',' || COALESCE(CAST(v1 AS TEXT), '?') || ','), 7) AS BIGINT) AS DOUBLE) * CAST('1420571.580830845' AS DOUBLE)
        )
      )
    ) AS BIGINT) % 2147483647 AS pattern_hash
  FROM (
    SELECT
      v0,
      v1,
      v2,
      y,
      CAST(SUM(w) AS BIGINT) AS n
    FROM roughsql_run_1 AS t
    GROUP BY
      1,
      2,
      3,
      4
  ) AS t
) AS t;

CREATE TEMPORARY TABLE roughsql_run_4 AS
SELECT
  pattern,
  n,
  y
FROM roughsql_run_3 AS t;

SELECT
  n,
  in_pattern,
  COUNT(*)
FROM (
  SELECT
    n,
    CAST(SUM(n) OVER (PARTITION BY pattern) AS BIGINT) AS in_pattern
  FROM roughsql_run_4 AS t
) AS t
GROUP BY
  1,
  2;

SELECT
  SUM(CAST(n AS DOUBLE) * CAST(n AS DOUBLE))
FROM (
  SELECT
    v0,
    CAST(SUM(w) AS BIGINT) AS n
  FROM roughsql_run_1 AS t
  GROUP BY
    1
) AS t
UNION ALL
(
  SELECT
    SUM(CAST(n AS DOUBLE) * CAST(n AS DOUBLE))
  FROM (
    SELECT
      v1,
      CAST(SUM(w) AS BIGINT) AS n
    FROM roughsql_run_1 AS t
    GROUP BY
      1
  ) AS t
  UNION ALL
  SELECT
    SUM(CAST(n AS DOUBLE) * CAST(n AS DOUBLE))
  FROM (
    SELECT
      v2,
      CAST(SUM(w) AS BIGINT) AS n
    FROM roughsql_run_1 AS t
    GROUP BY
      1
  ) AS t
);

CREATE TEMPORARY TABLE roughsql_run_5 AS
SELECT
  *,
  ROW_NUMBER() OVER () AS id
FROM (
  SELECT
    v0,
    v1,
    v2,
    y,
    share AS w,
    share_fold AS fold
  FROM roughsql_run_3 AS t
  JOIN (
    SELECT
      pattern AS share_pattern,
      y AS share_y,
      hand * CAST(n // dealt_cards AS BIGINT) AS share,
      CAST(fold AS BIGINT) AS share_fold
    FROM (
      SELECT
        *,
        CASE WHEN NOT own_unit IS NULL THEN own_unit ELSE pattern * 2 END AS unit,
        CASE WHEN NOT own_unit IS NULL THEN 0 ELSE y END AS pile_label,
        CASE WHEN NOT own_unit IS NULL THEN 0 ELSE 1 END AS pile_weight,
        CASE WHEN NOT own_unit IS NULL THEN 1 ELSE 0 END AS whole
      FROM (
        SELECT
          *,
          y AS stratum,
          CASE
            WHEN CAST(SUM(n) OVER (PARTITION BY pattern) AS BIGINT) <= 10
            THEN pattern * 2
          END AS own_unit
        FROM roughsql_run_4 AS t
      ) AS t
    ) AS t
    JOIN (
      SELECT
        unit AS dealt_unit,
        pile_label AS dealt_pile_label,
        pile_weight AS dealt_pile_weight,
        cards AS dealt_cards,
        fold,
        CAST(SUM(
          CASE
            WHEN packet = 1
            THEN (
              LEAST(last_card, CAST((
                stack_cards * (
                  fold + 1
                )
              ) // 5 AS BIGINT)) - LEAST(last_card - size, CAST((
                stack_cards * (
                  fold + 1
                )
              ) // 5 AS BIGINT))
            ) - (
              LEAST(last_card, CAST((
                stack_cards * fold
              ) // 5 AS BIGINT)) - LEAST(last_card - size, CAST((
                stack_cards * fold
              ) // 5 AS BIGINT))
            )
            ELSE CAST((
              last_card + fold
            ) // 5 AS BIGINT) - CAST((
              (
                last_card + fold
              ) - size
            ) // 5 AS BIGINT)
          END
        ) AS BIGINT) AS hand
      FROM (
        SELECT
          unit,
          pile_label,
          pile_weight,
          cards,
          size,
          packet,
          CAST(SUM(size) OVER (
            PARTITION BY CAST(unit // 2 AS BIGINT) % 1, packet * (
              low + 1
            )
            ORDER BY low, high, unit_rows, (
              (
                (
                  (
                    (
                      (
                        unit + CAST(unit // 2147483647 AS BIGINT) + low + (
                          (
                            (
                              sibling * 33
                            ) + part
                          ) * 1000003
                        )
                      ) % 2147483647
                    ) * 682380143
                  ) + 1755256513
                ) % 2147483647
              ) * (
                (
                  (
                    (
                      (
                        unit + CAST(unit // 2147483647 AS BIGINT) + low + (
                          (
                            (
                              sibling * 33
                            ) + part
                          ) * 1000003
                        )
                      ) % 2147483647
                    ) * 421652597
                  ) + 1898120058
                ) % 2147483647
              )
            ) % 2147483647, unit, pile_label, pile_weight, part
          ) AS BIGINT) + (
            (
              CAST(unit // 2 AS BIGINT) % 1
            ) * (
              1 - packet
            )
          ) AS last_card,
          CAST(SUM(size) OVER (PARTITION BY CAST(unit // 2 AS BIGINT) % 1, packet * (
            low + 1
          )) AS BIGINT) AS stack_cards
        FROM (
          SELECT
            *,
            CASE WHEN part < parts THEN cards_a_part ELSE cards - (
              parts * cards_a_part
            ) END AS size,
            CASE WHEN (
              part < parts
            ) AND (
              cards_a_part > 1
            ) THEN 1 ELSE 0 END AS packet
          FROM (
            SELECT
              *,
              CAST(cards // (
                cards_a_part * cards_a_part
              ) AS BIGINT) AS parts
            FROM (
              SELECT
                *,
                CAST(CEIL(SQRT(CAST(cards AS DOUBLE) * CAST('0.03125' AS DOUBLE))) AS BIGINT) AS cards_a_part
              FROM (
                SELECT
                  *,
                  CAST(SUM(1) OVER (PARTITION BY unit, low ORDER BY pile_label, pile_weight) AS BIGINT) - 1 AS sibling
                FROM (
                  SELECT
                    unit,
                    pile_label,
                    pile_weight,
                    whole,
                    MIN(stratum) AS low,
                    MAX(stratum) AS high,
                    CASE WHEN whole = 1 THEN CAST(SUM(n) AS BIGINT) ELSE 0 END AS unit_rows,
                    CASE WHEN whole = 1 THEN 1 ELSE CAST(CAST(SUM(n) AS BIGINT) // 1 AS BIGINT) END AS cards
                  FROM (
                    SELECT
                      *,
                      CASE WHEN NOT own_unit IS NULL THEN own_unit ELSE pattern * 2 END AS unit,
                      CASE WHEN NOT own_unit IS NULL THEN 0 ELSE y END AS pile_label,
                      CASE WHEN NOT own_unit IS NULL THEN 0 ELSE 1 END AS pile_weight,
                      CASE WHEN NOT own_unit IS NULL THEN 1 ELSE 0 END AS whole
                    FROM (
                      SELECT
                        *,
                        y AS stratum,
                        CASE
                          WHEN CAST(SUM(n) OVER (PARTITION BY pattern) AS BIGINT) <= 10
                          THEN pattern * 2
                        END AS own_unit
                      FROM roughsql_run_4 AS t
                    ) AS t
                  ) AS t
                  GROUP BY
                    1,
                    2,
                    3,
                    4
                ) AS t
              ) AS t
            ) AS t
          ) AS t
          JOIN (
            SELECT
              UNNEST(
                FROM_JSON(
                  '[…]',
                  '["BIGINT"]'
                )
              ) AS part
          ) AS k
            ON part < (
              parts + CASE WHEN cards_a_part > 1 THEN 1 ELSE 0 END
            )
        ) AS t
      ) AS t
      CROSS JOIN (
        SELECT
          UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS fold
      ) AS f
      WHERE
        CASE
          WHEN packet = 1
          THEN (
            LEAST(last_card, CAST((
              stack_cards * (
                fold + 1
              )
            ) // 5 AS BIGINT)) - LEAST(last_card - size, CAST((
              stack_cards * (
                fold + 1
              )
            ) // 5 AS BIGINT))
          ) - (
            LEAST(last_card, CAST((
              stack_cards * fold
            ) // 5 AS BIGINT)) - LEAST(last_card - size, CAST((
              stack_cards * fold
            ) // 5 AS BIGINT))
          )
          ELSE CAST((
            last_card + fold
          ) // 5 AS BIGINT) - CAST((
            (
              last_card + fold
            ) - size
          ) // 5 AS BIGINT)
        END > 0
      GROUP BY
        1,
        2,
        3,
        4,
        5
    ) AS p
      ON (
        unit = dealt_unit
      )
      AND (
        (
          pile_label = dealt_pile_label
        ) AND (
          pile_weight = dealt_pile_weight
        )
      )
  ) AS s
    ON (
      pattern = share_pattern
    ) AND (
      y = share_y
    )
) AS t;

SELECT
  fold,
  y,
  CAST(SUM(w) AS BIGINT),
  SUM(x)
FROM (
  SELECT
    fold,
    y AS y,
    w,
    0 AS x
  FROM roughsql_run_5 AS t
) AS t
GROUP BY
  1,
  2;

-- Binning the sample

SELECT
  j,
  slice,
  MIN(v),
  MAX(v)
FROM (
  SELECT
    j,
    v,
    CAST(CASE
      WHEN v IS NULL
      THEN (
        -1
      )
      ELSE FLOOR(
        (
          (
            CAST(SUM(w) OVER (PARTITION BY j, v IS NULL ORDER BY v) - w AS DOUBLE) / CAST(SUM(w) OVER (PARTITION BY j, v IS NULL) AS DOUBLE)
          ) + (
            CAST(SUM(1) OVER (PARTITION BY j, v IS NULL ORDER BY v) - 1 AS DOUBLE) / CAST(SUM(1) OVER (PARTITION BY j, v IS NULL) AS DOUBLE)
          )
        ) * 64
      )
    END AS BIGINT) AS slice
  FROM (
    SELECT
      j,
      v,
      CAST(SUM(w) AS BIGINT) AS w
    FROM (
      SELECT
        id,
        w,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS j,
        UNNEST([CAST(v0 AS DOUBLE)]) AS v
      FROM roughsql_run_5 AS t
    ) AS t
    GROUP BY
      1,
      2
  ) AS t
) AS t
GROUP BY
  1,
  2;

SELECT
  j,
  v
FROM (
  SELECT
    id,
    w,
    UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS j,
    UNNEST([v1, v2]) AS v
  FROM roughsql_run_5 AS t
) AS t
GROUP BY
  1,
  2;

CREATE TEMPORARY TABLE roughsql_run_6 AS
SELECT
  id,
  j,
  CASE
    WHEN v IS NULL
    THEN absent
    ELSE lowest + CASE
      WHEN v <= k16
      THEN CASE
        WHEN v <= k8
        THEN CASE
          WHEN v <= k4
          THEN CASE
            WHEN v <= k2
            THEN CASE WHEN v <= k1 THEN CASE WHEN v <= k0 THEN 0 ELSE 1 END ELSE 2 END
            ELSE CASE WHEN v <= k3 THEN 3 ELSE 4 END
          END
          ELSE CASE
            WHEN v <= k6
            THEN CASE WHEN v <= k5 THEN 5 ELSE 6 END
            ELSE CASE WHEN v <= k7 THEN 7 ELSE 8 END
          END
        END
        ELSE CASE
          WHEN v <= k12
          THEN CASE
            WHEN v <= k10
            THEN CASE WHEN v <= k9 THEN 9 ELSE 10 END
            ELSE CASE WHEN v <= k11 THEN 11 ELSE 12 END
          END
          ELSE CASE
            WHEN v <= k14
            THEN CASE WHEN v <= k13 THEN 13 ELSE 14 END
            ELSE CASE WHEN v <= k15 THEN 15 ELSE 16 END
          END
        END
      END
      ELSE CASE
        WHEN v <= k24
        THEN CASE
          WHEN v <= k20
          THEN CASE
            WHEN v <= k18
            THEN CASE WHEN v <= k17 THEN 17 ELSE 18 END
            ELSE CASE WHEN v <= k19 THEN 19 ELSE 20 END
          END
          ELSE CASE
            WHEN v <= k22
            THEN CASE WHEN v <= k21 THEN 21 ELSE 22 END
            ELSE CASE WHEN v <= k23 THEN 23 ELSE 24 END
          END
        END
        ELSE CASE
          WHEN v <= k28
          THEN CASE
            WHEN v <= k26
            THEN CASE WHEN v <= k25 THEN 25 ELSE 26 END
            ELSE CASE WHEN v <= k27 THEN 27 ELSE 28 END
          END
          ELSE CASE
            WHEN v <= k30
            THEN CASE WHEN v <= k29 THEN 29 ELSE 30 END
            ELSE CASE WHEN v <= k31 THEN 31 ELSE 32 END
          END
        END
      END
    END
  END AS code,
  v
FROM (
  SELECT
    id,
    w,
    UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS j,
    UNNEST([CAST(v0 AS DOUBLE)]) AS v
  FROM roughsql_run_5 AS t
) AS t
JOIN (
  SELECT
    UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS c,
    UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS lowest,
    UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS absent,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k0,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k1,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k2,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k3,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k4,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k5,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k6,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k7,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k8,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k9,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k10,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k11,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k12,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k13,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k14,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k15,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k16,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k17,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k18,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k19,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k20,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k21,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k22,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k23,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k24,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k25,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k26,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k27,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k28,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k29,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k30,
    UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS k31
) AS k
  ON j = c
UNION ALL
SELECT
  id,
  j,
  COALESCE(d.code, absent) AS code,
  CAST(NULL AS DOUBLE) AS v
FROM (
  SELECT
    id,
    w,
    UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS j,
    UNNEST([v1, v2]) AS v
  FROM roughsql_run_5 AS t
) AS t
LEFT JOIN (
  SELECT
    UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS c,
    UNNEST(FROM_JSON('["false", "true", "car", "home", "study"]', '["VARCHAR"]')) AS category,
    UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS code
) AS d
  ON (
    j = d.c
  ) AND (
    v = category
  )
JOIN (
  SELECT
    UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS c,
    UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS absent
) AS m
  ON j = m.c;

-- Coding the values

SELECT
  c,
  k,
  y,
  CAST(SUM(w) AS BIGINT),
  MIN(k),
  MAX(k)
FROM (
  SELECT
    UNNEST([0]) AS c,
    UNNEST([CAST(v0 AS DOUBLE)]) AS k,
    y,
    w
  FROM roughsql_run_5 AS t
) AS t
WHERE
  NOT k IS NULL
GROUP BY
  1,
  2,
  3;

SELECT
  c,
  k
FROM (
  SELECT
    UNNEST([1, 2]) AS c,
    UNNEST([v1, v2]) AS k
  FROM roughsql_run_5 AS t
) AS t
WHERE
  NOT k IS NULL
GROUP BY
  1,
  2;

-- Looking for a reduct

CREATE TEMPORARY TABLE roughsql_run_7 AS
SELECT
  r,
  k0,
  y,
  CAST(SUM(w) AS BIGINT) AS w,
  CAST(SUM(t.t) AS BIGINT) AS t
FROM (
  SELECT
    CAST(c0 + (
      (
        c1 * 2
      ) + (
        c2 * 4
      )
    ) AS BIGINT) AS k0,
    y,
    w,
    r,
    t
  FROM (
    SELECT
      CAST(CASE WHEN v0 <= CAST('49.95' AS DOUBLE) THEN 0 ELSE 1 END AS BIGINT) AS c0,
      CAST(CASE v1 WHEN 'false' THEN 0 ELSE 1 END AS BIGINT) AS c1,
      CAST(CASE v2 WHEN 'car' THEN 0 WHEN 'home' THEN 1 ELSE 2 END AS BIGINT) AS c2,
      y,
      w,
      r,
      t
    FROM (
      SELECT
        v0,
        v1,
        v2,
        y,
        w - (
          w * held
        ) AS w,
        r,
        w * held AS t
      FROM roughsql_run_5 AS t
      JOIN (
        SELECT
          UNNEST(
            FROM_JSON(
              '[…]',
              '["BIGINT"]'
            )
          ) AS r,
          UNNEST(
            FROM_JSON(
              '[…]',
              '["BIGINT"]'
            )
          ) AS used,
          UNNEST(
            FROM_JSON(
              '[…]',
              '["BIGINT"]'
            )
          ) AS held
      ) AS p
        ON fold = used
    ) AS t
  ) AS t
) AS t
GROUP BY
  1,
  2,
  3;

SELECT
  s,
  CAST(SUM(n) AS BIGINT),
  COUNT(*),
  CAST(SUM(cells) AS BIGINT),
  CAST(SUM(CASE WHEN votes = n THEN n ELSE 0 END) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  SUM(entropy)
FROM (
  SELECT
    s,
    g0,
    CAST(SUM(t.n) AS BIGINT) AS n,
    MAX(t.n) AS votes,
    (
      CAST(SUM(t.n) AS DOUBLE) * LN(CAST(SUM(t.n) AS DOUBLE))
    ) - SUM(CAST(t.n AS DOUBLE) * LN(CAST(t.n AS DOUBLE))) AS entropy,
    COUNT(*) AS cells
  FROM (
    SELECT
      s,
      k0 & m0 AS g0,
      y,
      CAST(SUM(w) AS BIGINT) AS n
    FROM (
      SELECT
        *
      FROM roughsql_run_7 AS t
      WHERE
        w > 0
    ) AS t
    JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS s,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS m0,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS run
    ) AS m
      ON t.r = run
    GROUP BY
      1,
      2,
      3
  ) AS t
  GROUP BY
    1,
    2
) AS t
GROUP BY
  1;

WITH mixed AS (
  SELECT
    *,
    (
      ROW_NUMBER() OVER () * 6
    ) + g0 AS granule
  FROM (
    SELECT
      g0,
      CAST(SUM(t.n) AS BIGINT) AS n,
      MAX(t.n) AS votes,
      (
        CAST(SUM(t.n) AS DOUBLE) * LN(CAST(SUM(t.n) AS DOUBLE))
      ) - SUM(CAST(t.n AS DOUBLE) * LN(CAST(t.n AS DOUBLE))) AS entropy,
      BIT_OR(some0) - BIT_AND(every0) AS varying0
    FROM (
      SELECT
        t.r AS g0,
        y,
        CAST(SUM(w) AS BIGINT) AS n,
        BIT_OR(k0) AS some0,
        BIT_AND(k0) AS every0
      FROM (
        SELECT
          *
        FROM roughsql_run_7 AS t
        WHERE
          w > 0
      ) AS t
      GROUP BY
        1,
        2
    ) AS t
    GROUP BY
      1
    HAVING
      COUNT(*) > 1
  ) AS t
)
SELECT
  run,
  candidate,
  CAST(SUM(sign) AS BIGINT),
  CAST(SUM(positive) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  -SUM(entropy)
FROM (
  SELECT
    granule % 6 AS run,
    candidate,
    1 AS sign,
    CASE WHEN votes = n THEN n ELSE 0 END AS positive,
    votes,
    entropy
  FROM (
    SELECT
      granule,
      candidate,
      code,
      CAST(SUM(t.n) AS BIGINT) AS n,
      MAX(t.n) AS votes,
      (
        CAST(SUM(t.n) AS DOUBLE) * LN(CAST(SUM(t.n) AS DOUBLE))
      ) - SUM(CAST(t.n AS DOUBLE) * LN(CAST(t.n AS DOUBLE))) AS entropy
    FROM (
      SELECT
        granule,
        candidate,
        codes & mask AS code,
        y,
        CAST(SUM(w) AS BIGINT) AS n
      FROM (
        SELECT
          granule,
          chunk,
          codes,
          y,
          w,
          varying0 AS varying_bits
        FROM (
          SELECT
            t.r AS g0,
            chunk,
            word,
            k0 & chunk_mask AS codes,
            y,
            w
          FROM (
            SELECT
              *
            FROM roughsql_run_7 AS t
            WHERE
              w > 0
          ) AS t
          CROSS JOIN (
            SELECT
              UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS chunk,
              UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS word,
              UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS chunk_mask
          ) AS c
        ) AS t
        JOIN mixed AS m
          ON t.g0 = m.g0
      ) AS t
      JOIN (
        SELECT
          UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS in_chunk,
          UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS candidate,
          UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS mask
      ) AS a
        ON (
          chunk = in_chunk
        ) AND (
          (
            varying_bits & mask
          ) <> 0
        )
      GROUP BY
        1,
        2,
        3,
        4
    ) AS t
    GROUP BY
      1,
      2,
      3
  ) AS t
  UNION ALL
  SELECT
    granule % 6 AS run,
    candidate,
    (
      -1
    ),
    CAST(0 AS BIGINT),
    -votes,
    -entropy
  FROM (
    SELECT
      granule,
      chunk,
      votes,
      entropy,
      varying0 AS varying_bits
    FROM mixed AS t
    CROSS JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS chunk,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS word,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS chunk_mask
    ) AS c
  ) AS t
  JOIN (
    SELECT
      UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS in_chunk,
      UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS candidate,
      UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS mask
  ) AS a
    ON (
      chunk = in_chunk
    ) AND (
      (
        varying_bits & mask
      ) <> 0
    )
) AS t
GROUP BY
  1,
  2;

WITH mixed AS (
  SELECT
    *,
    (
      ROW_NUMBER() OVER () * 6
    ) + g1 AS granule
  FROM (
    SELECT
      g0,
      g1,
      CAST(SUM(t.n) AS BIGINT) AS n,
      MAX(t.n) AS votes,
      (
        CAST(SUM(t.n) AS DOUBLE) * LN(CAST(SUM(t.n) AS DOUBLE))
      ) - SUM(CAST(t.n AS DOUBLE) * LN(CAST(t.n AS DOUBLE))) AS entropy,
      BIT_OR(some0) - BIT_AND(every0) AS varying0
    FROM (
      SELECT
        CASE t.r
          WHEN 0
          THEN t.k0 & 1
          WHEN 1
          THEN t.k0 & 1
          WHEN 2
          THEN t.k0 & 1
          WHEN 3
          THEN t.k0 & 1
          WHEN 4
          THEN t.k0 & 1
          WHEN 5
          THEN t.k0 & 1
          ELSE 0
        END AS g0,
        t.r AS g1,
        y,
        CAST(SUM(w) AS BIGINT) AS n,
        BIT_OR(k0) AS some0,
        BIT_AND(k0) AS every0
      FROM (
        SELECT
          *
        FROM roughsql_run_7 AS t
        WHERE
          w > 0
      ) AS t
      GROUP BY
        1,
        2,
        3
    ) AS t
    GROUP BY
      1,
      2
    HAVING
      COUNT(*) > 1
  ) AS t
)
SELECT
  run,
  candidate,
  CAST(SUM(sign) AS BIGINT),
  CAST(SUM(positive) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  -SUM(entropy)
FROM (
  SELECT
    granule % 6 AS run,
    candidate,
    1 AS sign,
    CASE WHEN votes = n THEN n ELSE 0 END AS positive,
    votes,
    entropy
  FROM (
    SELECT
      granule,
      candidate,
      code,
      CAST(SUM(t.n) AS BIGINT) AS n,
      MAX(t.n) AS votes,
      (
        CAST(SUM(t.n) AS DOUBLE) * LN(CAST(SUM(t.n) AS DOUBLE))
      ) - SUM(CAST(t.n AS DOUBLE) * LN(CAST(t.n AS DOUBLE))) AS entropy
    FROM (
      SELECT
        granule,
        candidate,
        codes & mask AS code,
        y,
        CAST(SUM(w) AS BIGINT) AS n
      FROM (
        SELECT
          granule,
          chunk,
          codes,
          y,
          w,
          varying0 AS varying_bits
        FROM (
          SELECT
            CASE t.r
              WHEN 0
              THEN t.k0 & 1
              WHEN 1
              THEN t.k0 & 1
              WHEN 2
              THEN t.k0 & 1
              WHEN 3
              THEN t.k0 & 1
              WHEN 4
              THEN t.k0 & 1
              WHEN 5
              THEN t.k0 & 1
              ELSE 0
            END AS g0,
            t.r AS g1,
            chunk,
            word,
            k0 & chunk_mask AS codes,
            y,
            w
          FROM (
            SELECT
              *
            FROM roughsql_run_7 AS t
            WHERE
              w > 0
          ) AS t
          CROSS JOIN (
            SELECT
              UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS chunk,
              UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS word,
              UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS chunk_mask
          ) AS c
        ) AS t
        JOIN mixed AS m
          ON (
            t.g0 = m.g0
          ) AND (
            t.g1 = m.g1
          )
      ) AS t
      JOIN (
        SELECT
          UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS in_chunk,
          UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS candidate,
          UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS mask
      ) AS a
        ON (
          chunk = in_chunk
        ) AND (
          (
            varying_bits & mask
          ) <> 0
        )
      GROUP BY
        1,
        2,
        3,
        4
    ) AS t
    GROUP BY
      1,
      2,
      3
  ) AS t
  UNION ALL
  SELECT
    granule % 6 AS run,
    candidate,
    (
      -1
    ),
    CAST(0 AS BIGINT),
    -votes,
    -entropy
  FROM (
    SELECT
      granule,
      chunk,
      votes,
      entropy,
      varying0 AS varying_bits
    FROM mixed AS t
    CROSS JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS chunk,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS word,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS chunk_mask
    ) AS c
  ) AS t
  JOIN (
    SELECT
      UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS in_chunk,
      UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS candidate,
      UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS mask
  ) AS a
    ON (
      chunk = in_chunk
    ) AND (
      (
        varying_bits & mask
      ) <> 0
    )
) AS t
GROUP BY
  1,
  2;

WITH mixed AS (
  SELECT
    *,
    (
      ROW_NUMBER() OVER () * 6
    ) + g1 AS granule
  FROM (
    SELECT
      g0,
      g1,
      CAST(SUM(t.n) AS BIGINT) AS n,
      MAX(t.n) AS votes,
      (
        CAST(SUM(t.n) AS DOUBLE) * LN(CAST(SUM(t.n) AS DOUBLE))
      ) - SUM(CAST(t.n AS DOUBLE) * LN(CAST(t.n AS DOUBLE))) AS entropy,
      BIT_OR(some0) - BIT_AND(every0) AS varying0
    FROM (
      SELECT
        CASE t.r
          WHEN 0
          THEN t.k0 & 3
          WHEN 1
          THEN t.k0 & 3
          WHEN 2
          THEN t.k0 & 13
          WHEN 3
          THEN t.k0 & 13
          WHEN 4
          THEN t.k0 & 3
          WHEN 5
          THEN t.k0 & 3
          ELSE 0
        END AS g0,
        t.r AS g1,
        y,
        CAST(SUM(w) AS BIGINT) AS n,
        BIT_OR(k0) AS some0,
        BIT_AND(k0) AS every0
      FROM (
        SELECT
          *
        FROM roughsql_run_7 AS t
        WHERE
          w > 0
      ) AS t
      GROUP BY
        1,
        2,
        3
    ) AS t
    GROUP BY
      1,
      2
    HAVING
      COUNT(*) > 1
  ) AS t
)
SELECT
  run,
  candidate,
  CAST(SUM(sign) AS BIGINT),
  CAST(SUM(positive) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  -SUM(entropy)
FROM (
  SELECT
    granule % 6 AS run,
    candidate,
    1 AS sign,
    CASE WHEN votes = n THEN n ELSE 0 END AS positive,
    votes,
    entropy
  FROM (
    SELECT
      granule,
      candidate,
      code,
      CAST(SUM(t.n) AS BIGINT) AS n,
      MAX(t.n) AS votes,
      (
        CAST(SUM(t.n) AS DOUBLE) * LN(CAST(SUM(t.n) AS DOUBLE))
      ) - SUM(CAST(t.n AS DOUBLE) * LN(CAST(t.n AS DOUBLE))) AS entropy
    FROM (
      SELECT
        granule,
        candidate,
        codes & mask AS code,
        y,
        CAST(SUM(w) AS BIGINT) AS n
      FROM (
        SELECT
          granule,
          chunk,
          codes,
          y,
          w,
          varying0 AS varying_bits
        FROM (
          SELECT
            CASE t.r
              WHEN 0
              THEN t.k0 & 3
              WHEN 1
              THEN t.k0 & 3
              WHEN 2
              THEN t.k0 & 13
              WHEN 3
              THEN t.k0 & 13
              WHEN 4
              THEN t.k0 & 3
              WHEN 5
              THEN t.k0 & 3
              ELSE 0
            END AS g0,
            t.r AS g1,
            chunk,
            word,
            k0 & chunk_mask AS codes,
            y,
            w
          FROM (
            SELECT
              *
            FROM roughsql_run_7 AS t
            WHERE
              w > 0
          ) AS t
          CROSS JOIN (
            SELECT
              UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS chunk,
              UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS word,
              UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS chunk_mask
          ) AS c
        ) AS t
        JOIN mixed AS m
          ON (
            t.g0 = m.g0
          ) AND (
            t.g1 = m.g1
          )
      ) AS t
      JOIN (
        SELECT
          UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS in_chunk,
          UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS candidate,
          UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS mask
      ) AS a
        ON (
          chunk = in_chunk
        ) AND (
          (
            varying_bits & mask
          ) <> 0
        )
      GROUP BY
        1,
        2,
        3,
        4
    ) AS t
    GROUP BY
      1,
      2,
      3
  ) AS t
  UNION ALL
  SELECT
    granule % 6 AS run,
    candidate,
    (
      -1
    ),
    CAST(0 AS BIGINT),
    -votes,
    -entropy
  FROM (
    SELECT
      granule,
      chunk,
      votes,
      entropy,
      varying0 AS varying_bits
    FROM mixed AS t
    CROSS JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS chunk,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS word,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS chunk_mask
    ) AS c
  ) AS t
  JOIN (
    SELECT
      UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS in_chunk,
      UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS candidate,
      UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS mask
  ) AS a
    ON (
      chunk = in_chunk
    ) AND (
      (
        varying_bits & mask
      ) <> 0
    )
) AS t
GROUP BY
  1,
  2;

WITH cells AS (
  SELECT
    s,
    k0 & m0 AS g0,
    t.y,
    CAST(SUM(w) AS BIGINT) AS n
  FROM roughsql_run_7 AS t
  JOIN (
    SELECT
      UNNEST(
        FROM_JSON(
          '[…]',
          '["BIGINT"]'
        )
      ) AS s,
      UNNEST(
        FROM_JSON(
          '[…]',
          '["BIGINT"]'
        )
      ) AS m0,
      UNNEST(
        FROM_JSON('[…]', '["BIGINT"]')
      ) AS run,
      UNNEST(
        FROM_JSON('[…]', '["BIGINT"]')
      ) AS chain,
      UNNEST(
        FROM_JSON('[…]', '["BIGINT"]')
      ) AS depth
  ) AS m
    ON t.r = run
  WHERE
    w > 0
  GROUP BY
    1,
    2,
    3
)
SELECT
  chain,
  depth,
  CAST(SUM(t.t * more_loss) AS BIGINT),
  CAST(SUM(t.t * more_hit) AS BIGINT),
  CAST(SUM(t.t * worth) AS BIGINT)
FROM (
  SELECT
    chain,
    depth,
    worth,
    t.t,
    loss - COALESCE(LAG(loss) OVER (PARTITION BY chain, id ORDER BY depth), 0) AS more_loss,
    hit - COALESCE(LAG(hit) OVER (PARTITION BY chain, id ORDER BY depth), 0) AS more_hit
  FROM (
    SELECT
      chain,
      depth,
      id,
      worth,
      t.t,
      CAST(FLOOR(LN(CAST(COALESCE(c.n, 0) + prior AS DOUBLE) / CAST(size + 2 AS DOUBLE)) * -65536) AS BIGINT) AS loss,
      CASE WHEN vote = standing THEN worth ELSE 0 END AS hit
    FROM (
      SELECT
        s,
        chain,
        depth,
        id,
        t.y,
        t.t,
        k0 & m0 AS g0
      FROM (
        SELECT
          *,
          ROW_NUMBER() OVER () AS id
        FROM roughsql_run_7 AS t
        WHERE
          t.t > 0
      ) AS t
      JOIN (
        SELECT
          UNNEST(
            FROM_JSON(
              '[…]',
              '["BIGINT"]'
            )
          ) AS s,
          UNNEST(
            FROM_JSON(
              '[…]',
              '["BIGINT"]'
            )
          ) AS m0,
          UNNEST(
            FROM_JSON('[…]', '["BIGINT"]')
          ) AS run,
          UNNEST(
            FROM_JSON('[…]', '["BIGINT"]')
          ) AS chain,
          UNNEST(
            FROM_JSON('[…]', '["BIGINT"]')
          ) AS depth
      ) AS m
        ON t.r = run
    ) AS t
    JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS label,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS worth,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS standing,
        UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS prior
    ) AS l
      ON t.y = label
    JOIN (
      SELECT
        s,
        g0,
        CAST(SUM(n) AS BIGINT) AS size,
        MAX((
          n * worth * 2
        ) + standing) % 2 AS vote
      FROM cells AS t
      JOIN (
        SELECT
          UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS label,
          UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS worth,
          UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS standing,
          UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS prior
      ) AS l
        ON t.y = label
      GROUP BY
        1,
        2
    ) AS g
      ON (
        t.s = g.s
      ) AND (
        t.g0 = g.g0
      )
    LEFT JOIN cells AS c
      ON (
        t.s = c.s
      ) AND (
        (
          t.g0 = c.g0
        ) AND (
          t.y = c.y
        )
      )
  ) AS t
) AS t
GROUP BY
  1,
  2;

-- Adding rules, round 1

CREATE OR REPLACE TEMPORARY TABLE roughsql_run_8 AS
SELECT
  (
    r * 1
  ) + k AS r,
  id,
  held,
  size,
  CAST(FLOOR((
    w * (
      CAST('16777216.0' AS DOUBLE) * 1
    )
  ) + CAST('0.5' AS DOUBLE)) AS BIGINT) AS effective,
  CAST(FLOOR(
    (
      w * (
        CAST('16777216.0' AS DOUBLE) * LN(e / CASE y WHEN 0 THEN e0 ELSE 1 END)
      )
    ) + CAST('0.5' AS DOUBLE)
  ) AS BIGINT) AS loss,
  CAST(FLOOR(
    (
      w * (
        CAST('16777216.0' AS DOUBLE) * CASE k WHEN 0 THEN CASE WHEN y = 0 THEN 1 ELSE 0 END - (
          e0 / e
        ) END
      )
    ) + CAST('0.5' AS DOUBLE)
  ) AS BIGINT) AS g,
  CAST(FLOOR(
    (
      w * (
        CAST('16777216.0' AS DOUBLE) * CASE k WHEN 0 THEN (
          e0 / e
        ) * (
          1 - (
            e0 / e
          )
        ) END
      )
    ) + CAST('0.5' AS DOUBLE)
  ) AS BIGINT) + 1 AS h
FROM (
  SELECT
    *,
    e0 + 1 AS e
  FROM (
    SELECT
      *,
      EXP(
        CASE
          WHEN s0 < CAST('-30.0' AS DOUBLE)
          THEN CAST('-30.0' AS DOUBLE)
          WHEN s0 > CAST('30.0' AS DOUBLE)
          THEN CAST('30.0' AS DOUBLE)
          ELSE s0
        END
      ) AS e0
    FROM (
      WITH runs AS (
        SELECT
          id,
          r,
          held,
          y,
          w,
          CAST(FLOOR((
            w * CAST('1.0' AS DOUBLE) * 1024
          ) + CAST('0.5' AS DOUBLE)) AS BIGINT) AS size
        FROM roughsql_run_5 AS t
        JOIN (
          SELECT
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS r,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS used,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS held
        ) AS p
          ON fold = used
      )
      SELECT
        t.id,
        t.r,
        t.held,
        t.y,
        t.w,
        t.size,
        s0
      FROM runs AS t
      JOIN (
        SELECT
          id,
          r,
          CAST(CAST(SUM(p0) AS BIGINT) AS DOUBLE) * CAST('2.3283064365386963e-10' AS DOUBLE) AS s0
        FROM (
          WITH failed AS (
            SELECT
              id,
              BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
            FROM roughsql_run_6 AS t
            JOIN (
              SELECT
                UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS code,
                UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS cut,
                UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS below0,
                UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS above0
            ) AS m
              ON t.code = m.code
            GROUP BY
              1
          ), marked AS (
            SELECT
              t.id,
              r AS r,
              size,
              word0
            FROM runs AS t
            JOIN failed AS f
              ON t.id = f.id
          )
          SELECT
            *
          FROM (
            SELECT
              n,
              id,
              size
            FROM marked AS t
            JOIN (
              SELECT
                UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS n,
                UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
                UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS flag
            ) AS a
              ON t.r = a.r
            WHERE
              (
                word0 & flag
              ) = 0
          ) AS t
        ) AS t
        JOIN (
          SELECT
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS n,
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS p0
        ) AS p
          ON t.n = p.n
        GROUP BY
          1,
          2
      ) AS s
        ON (
          t.id = s.id
        ) AND (
          t.r = s.r
        )
    ) AS t
  ) AS t
) AS t
CROSS JOIN (
  SELECT
    UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS k
) AS o;

SELECT
  CAST(r // 1 AS BIGINT),
  held,
  CAST(SUM(loss) AS BIGINT),
  CAST(SUM(effective) AS BIGINT),
  CAST(SUM(h) AS BIGINT)
FROM roughsql_run_8 AS t
GROUP BY
  1,
  2;

WITH members AS (
  WITH failed AS (
    SELECT
      id,
      BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
    FROM roughsql_run_6 AS t
    JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS code,
        UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS cut,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS below0,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS above0
    ) AS m
      ON t.code = m.code
    GROUP BY
      1
  ), marked AS (
    SELECT
      *,
      ROW_NUMBER() OVER () AS id
    FROM (
      SELECT
        r,
        word0,
        code,
        CAST(SUM(g) AS BIGINT) AS g,
        CAST(SUM(h) AS BIGINT) AS h,
        CAST(SUM(size) AS BIGINT) AS size
      FROM (
        SELECT
          t.id,
          t.r,
          t.g,
          t.h,
          t.size,
          t.word0 & m.word0 AS word0
        FROM (
          SELECT
            t.id,
            r AS r,
            g,
            h,
            size,
            word0
          FROM (
            SELECT
              *
            FROM roughsql_run_8 AS t
            WHERE
              held = 0
          ) AS t
          JOIN failed AS f
            ON t.id = f.id
        ) AS t
        JOIN (
          SELECT
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS word0
        ) AS m
          ON t.r = m.r
      ) AS t
      JOIN (
        SELECT
          *
        FROM roughsql_run_6 AS t
      ) AS c
        ON t.id = c.id
      GROUP BY
        1,
        2,
        3
    ) AS t
  )
  SELECT
    *
  FROM (
    SELECT
      n,
      id,
      code,
      g,
      h,
      size
    FROM marked AS t
    JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS n,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS flag
    ) AS a
      ON t.r = a.r
    WHERE
      (
        word0 & flag
      ) = 0
  ) AS t
)
SELECT
  (
    n * 41
  ) + code,
  CAST(SUM(g) AS BIGINT),
  CAST(SUM(h) AS BIGINT),
  CAST(SUM(size) AS BIGINT)
FROM members AS t
GROUP BY
  1;

WITH members AS (
  WITH failed AS (
    SELECT
      id,
      BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
    FROM roughsql_run_6 AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS code,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["DOUBLE"]'
          )
        ) AS cut,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS below0,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS above0
    ) AS m
      ON t.code = m.code
    GROUP BY
      1
  ), marked AS (
    SELECT
      *,
      ROW_NUMBER() OVER () AS id
    FROM (
      SELECT
        r,
        word0,
        CAST(SUM(g) AS BIGINT) AS g,
        CAST(SUM(h) AS BIGINT) AS h,
        CAST(SUM(size) AS BIGINT) AS size
      FROM (
        SELECT
          t.id,
          t.r,
          t.g,
          t.h,
          t.size,
          t.word0 & m.word0 AS word0
        FROM (
          SELECT
            t.id,
            r AS r,
            g,
            h,
            size,
            word0
          FROM (
            SELECT
              *
            FROM roughsql_run_8 AS t
            WHERE
              held = 0
          ) AS t
          JOIN failed AS f
            ON t.id = f.id
        ) AS t
        JOIN (
          SELECT
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS word0
        ) AS m
          ON t.r = m.r
      ) AS t
      GROUP BY
        1,
        2
    ) AS t
  )
  SELECT
    *
  FROM (
    SELECT
      n,
      id,
      g,
      h,
      size
    FROM marked AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS n,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS r,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS flag
    ) AS a
      ON t.r = a.r
    WHERE
      (
        word0 & flag
      ) = 0
  ) AS t
)
SELECT
  (
    t.n * 42
  ) + m.n,
  CAST(SUM(t.g) AS BIGINT),
  CAST(SUM(t.h) AS BIGINT)
FROM members AS t
JOIN members AS m
  ON t.id = m.id
WHERE
  t.n <= m.n
GROUP BY
  1;

-- Adding rules, round 2

CREATE OR REPLACE TEMPORARY TABLE roughsql_run_8 AS
SELECT
  (
    r * 1
  ) + k AS r,
  id,
  held,
  size,
  CAST(FLOOR((
    w * (
      CAST('16777216.0' AS DOUBLE) * 1
    )
  ) + CAST('0.5' AS DOUBLE)) AS BIGINT) AS effective,
  CAST(FLOOR(
    (
      w * (
        CAST('16777216.0' AS DOUBLE) * LN(e / CASE y WHEN 0 THEN e0 ELSE 1 END)
      )
    ) + CAST('0.5' AS DOUBLE)
  ) AS BIGINT) AS loss,
  CAST(FLOOR(
    (
      w * (
        CAST('16777216.0' AS DOUBLE) * CASE k WHEN 0 THEN CASE WHEN y = 0 THEN 1 ELSE 0 END - (
          e0 / e
        ) END
      )
    ) + CAST('0.5' AS DOUBLE)
  ) AS BIGINT) AS g,
  CAST(FLOOR(
    (
      w * (
        CAST('16777216.0' AS DOUBLE) * CASE k WHEN 0 THEN (
          e0 / e
        ) * (
          1 - (
            e0 / e
          )
        ) END
      )
    ) + CAST('0.5' AS DOUBLE)
  ) AS BIGINT) + 1 AS h
FROM (
  SELECT
    *,
    e0 + 1 AS e
  FROM (
    SELECT
      *,
      EXP(
        CASE
          WHEN s0 < CAST('-30.0' AS DOUBLE)
          THEN CAST('-30.0' AS DOUBLE)
          WHEN s0 > CAST('30.0' AS DOUBLE)
          THEN CAST('30.0' AS DOUBLE)
          ELSE s0
        END
      ) AS e0
    FROM (
      WITH runs AS (
        SELECT
          id,
          r,
          held,
          y,
          w,
          CAST(FLOOR((
            w * CAST('1.0' AS DOUBLE) * 1024
          ) + CAST('0.5' AS DOUBLE)) AS BIGINT) AS size
        FROM roughsql_run_5 AS t
        JOIN (
          SELECT
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS r,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS used,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS held
        ) AS p
          ON fold = used
      )
      SELECT
        t.id,
        t.r,
        t.held,
        t.y,
        t.w,
        t.size,
        s0
      FROM runs AS t
      JOIN (
        SELECT
          id,
          r,
          CAST(CAST(SUM(p0) AS BIGINT) AS DOUBLE) * CAST('2.3283064365386963e-10' AS DOUBLE) AS s0
        FROM (
          WITH failed AS (
            SELECT
              id,
              BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
            FROM roughsql_run_6 AS t
            JOIN (
              SELECT
                UNNEST(
                  FROM_JSON(
                    '[…]',
                    '["BIGINT"]'
                  )
                ) AS code,
                UNNEST(
                  FROM_JSON(
                    '[…]',
                    '["DOUBLE"]'
                  )
                ) AS cut,
                UNNEST(
                  FROM_JSON(
                    '[…]',
                    '["BIGINT"]'
                  )
                ) AS below0,
                UNNEST(
                  FROM_JSON(
                    '[…]',
                    '["BIGINT"]'
                  )
                ) AS above0
            ) AS m
              ON t.code = m.code
            GROUP BY
              1
          ), marked AS (
            SELECT
              t.id,
              r AS r,
              size,
              word0
            FROM runs AS t
            JOIN failed AS f
              ON t.id = f.id
          )
          SELECT
            *
          FROM (
            SELECT
              n,
              id,
              size
            FROM marked AS t
            JOIN (
              SELECT
                UNNEST(
                  FROM_JSON(
                    '[…]',
                    '["BIGINT"]'
                  )
                ) AS n,
                UNNEST(
                  FROM_JSON(
                    '[…]',
                    '["BIGINT"]'
                  )
                ) AS r,
                UNNEST(
                  FROM_JSON(
                    '[…]',
                    '["BIGINT"]'
                  )
                ) AS flag
            ) AS a
              ON t.r = a.r
            WHERE
              (
                word0 & flag
              ) = 0
          ) AS t
        ) AS t
        JOIN (
          SELECT
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS n,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS r,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS p0
        ) AS p
          ON t.n = p.n
        GROUP BY
          1,
          2
      ) AS s
        ON (
          t.id = s.id
        ) AND (
          t.r = s.r
        )
    ) AS t
  ) AS t
) AS t
CROSS JOIN (
  SELECT
    UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS k
) AS o;

-- An earlier statement, with other data.

WITH members AS (
  WITH failed AS (
    SELECT
      id,
      BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
    FROM roughsql_run_6 AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS code,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["DOUBLE"]'
          )
        ) AS cut,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS below0,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS above0
    ) AS m
      ON t.code = m.code
    GROUP BY
      1
  ), marked AS (
    SELECT
      *,
      ROW_NUMBER() OVER () AS id
    FROM (
      SELECT
        r,
        word0,
        code,
        CAST(SUM(g) AS BIGINT) AS g,
        CAST(SUM(h) AS BIGINT) AS h,
        CAST(SUM(size) AS BIGINT) AS size
      FROM (
        SELECT
          t.id,
          t.r,
          t.g,
          t.h,
          t.size,
          t.word0 & m.word0 AS word0
        FROM (
          SELECT
            t.id,
            r AS r,
            g,
            h,
            size,
            word0
          FROM (
            SELECT
              *
            FROM roughsql_run_8 AS t
            WHERE
              held = 0
          ) AS t
          JOIN failed AS f
            ON t.id = f.id
        ) AS t
        JOIN (
          SELECT
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS word0
        ) AS m
          ON t.r = m.r
      ) AS t
      JOIN (
        SELECT
          *
        FROM roughsql_run_6 AS t
      ) AS c
        ON t.id = c.id
      GROUP BY
        1,
        2,
        3
    ) AS t
  )
  SELECT
    *
  FROM (
    SELECT
      n,
      id,
      code,
      g,
      h,
      size
    FROM marked AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS n,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS r,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS flag
    ) AS a
      ON t.r = a.r
    WHERE
      (
        word0 & flag
      ) = 0
  ) AS t
)
SELECT
  (
    n * 41
  ) + code,
  CAST(SUM(g) AS BIGINT),
  CAST(SUM(h) AS BIGINT),
  CAST(SUM(size) AS BIGINT)
FROM members AS t
GROUP BY
  1;

-- Looking at pairs of columns

WITH members AS (
  WITH failed AS (
    SELECT
      id,
      BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
    FROM roughsql_run_6 AS t
    JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS code,
        UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS cut,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS below0,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS above0
    ) AS m
      ON t.code = m.code
    GROUP BY
      1
  ), marked AS (
    SELECT
      *,
      ROW_NUMBER() OVER () AS id
    FROM (
      SELECT
        r,
        word0,
        code,
        CAST(SUM(g) AS BIGINT) AS g,
        CAST(SUM(h) AS BIGINT) AS h,
        CAST(SUM(size) AS BIGINT) AS size
      FROM (
        SELECT
          t.id,
          t.r,
          t.g,
          t.h,
          t.size,
          t.word0 & m.word0 AS word0
        FROM (
          SELECT
            t.id,
            r AS r,
            g,
            h,
            size,
            word0
          FROM (
            SELECT
              *
            FROM roughsql_run_8 AS t
            WHERE
              held = 0
          ) AS t
          JOIN failed AS f
            ON t.id = f.id
        ) AS t
        JOIN (
          SELECT
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS word0
        ) AS m
          ON t.r = m.r
      ) AS t
      JOIN (
        SELECT
          *
        FROM roughsql_run_6 AS t
        WHERE
          j IN (1, 2)
      ) AS c
        ON t.id = c.id
      GROUP BY
        1,
        2,
        3
    ) AS t
  )
  SELECT
    *
  FROM (
    SELECT
      n,
      id,
      code,
      g,
      h,
      size
    FROM marked AS t
    JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS n,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS flag
    ) AS a
      ON t.r = a.r
    WHERE
      (
        word0 & flag
      ) = 0
  ) AS t
)
SELECT
  (
    n * 41
  ) + code,
  CAST(SUM(g) AS BIGINT),
  CAST(SUM(h) AS BIGINT),
  CAST(SUM(size) AS BIGINT)
FROM members AS t
GROUP BY
  1;

WITH members AS (
  WITH failed AS (
    SELECT
      id,
      BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
    FROM roughsql_run_6 AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS code,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["DOUBLE"]'
          )
        ) AS cut,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS below0,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS above0
    ) AS m
      ON t.code = m.code
    GROUP BY
      1
  ), marked AS (
    SELECT
      *,
      ROW_NUMBER() OVER () AS id
    FROM (
      SELECT
        r,
        word0,
        CAST(SUM(g) AS BIGINT) AS g,
        CAST(SUM(h) AS BIGINT) AS h,
        CAST(SUM(size) AS BIGINT) AS size
      FROM (
        SELECT
          t.id,
          t.r,
          t.g,
          t.h,
          t.size,
          t.word0 & m.word0 AS word0
        FROM (
          SELECT
            t.id,
            r AS r,
            g,
            h,
            size,
            word0
          FROM (
            SELECT
              *
            FROM roughsql_run_8 AS t
            WHERE
              held = 0
          ) AS t
          JOIN failed AS f
            ON t.id = f.id
        ) AS t
        JOIN (
          SELECT
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS word0
        ) AS m
          ON t.r = m.r
      ) AS t
      GROUP BY
        1,
        2
    ) AS t
  )
  SELECT
    *
  FROM (
    SELECT
      n,
      id,
      g,
      h,
      size
    FROM marked AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS n,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS r,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS flag
    ) AS a
      ON t.r = a.r
    WHERE
      (
        word0 & flag
      ) = 0
  ) AS t
)
SELECT
  (
    t.n * 105
  ) + m.n,
  CAST(SUM(t.g) AS BIGINT),
  CAST(SUM(t.h) AS BIGINT)
FROM members AS t
JOIN members AS m
  ON t.id = m.id
WHERE
  t.n <= m.n
GROUP BY
  1;

-- Adding rules, round 3

-- An earlier statement, with other data.

-- An earlier statement, with other data.

-- An earlier statement, with other data.

WITH members AS (
  WITH failed AS (
    SELECT
      id,
      BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
    FROM roughsql_run_6 AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS code,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["DOUBLE"]'
          )
        ) AS cut,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS below0,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS above0
    ) AS m
      ON t.code = m.code
    GROUP BY
      1
  ), marked AS (
    SELECT
      *,
      ROW_NUMBER() OVER () AS id
    FROM (
      SELECT
        r,
        word0,
        CAST(SUM(g) AS BIGINT) AS g,
        CAST(SUM(h) AS BIGINT) AS h,
        CAST(SUM(size) AS BIGINT) AS size
      FROM (
        SELECT
          t.id,
          t.r,
          t.g,
          t.h,
          t.size,
          t.word0 & m.word0 AS word0
        FROM (
          SELECT
            t.id,
            r AS r,
            g,
            h,
            size,
            word0
          FROM (
            SELECT
              *
            FROM roughsql_run_8 AS t
            WHERE
              held = 0
          ) AS t
          JOIN failed AS f
            ON t.id = f.id
        ) AS t
        JOIN (
          SELECT
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS word0
        ) AS m
          ON t.r = m.r
      ) AS t
      GROUP BY
        1,
        2
    ) AS t
  )
  SELECT
    *
  FROM (
    SELECT
      n,
      id,
      g,
      h,
      size
    FROM marked AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS n,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS r,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS flag
    ) AS a
      ON t.r = a.r
    WHERE
      (
        word0 & flag
      ) = 0
  ) AS t
)
SELECT
  (
    t.n * 110
  ) + m.n,
  CAST(SUM(t.g) AS BIGINT),
  CAST(SUM(t.h) AS BIGINT)
FROM members AS t
JOIN members AS m
  ON t.id = m.id
WHERE
  t.n <= m.n
GROUP BY
  1;

-- Adding rules, round 4

-- An earlier statement, with other data.

-- An earlier statement, with other data.

-- An earlier statement, with other data.

WITH members AS (
  WITH failed AS (
    SELECT
      id,
      BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
    FROM roughsql_run_6 AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS code,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["DOUBLE"]'
          )
        ) AS cut,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS below0,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS above0
    ) AS m
      ON t.code = m.code
    GROUP BY
      1
  ), marked AS (
    SELECT
      *,
      ROW_NUMBER() OVER () AS id
    FROM (
      SELECT
        r,
        word0,
        CAST(SUM(g) AS BIGINT) AS g,
        CAST(SUM(h) AS BIGINT) AS h,
        CAST(SUM(size) AS BIGINT) AS size
      FROM (
        SELECT
          t.id,
          t.r,
          t.g,
          t.h,
          t.size,
          t.word0 & m.word0 AS word0
        FROM (
          SELECT
            t.id,
            r AS r,
            g,
            h,
            size,
            word0
          FROM (
            SELECT
              *
            FROM roughsql_run_8 AS t
            WHERE
              held = 0
          ) AS t
          JOIN failed AS f
            ON t.id = f.id
        ) AS t
        JOIN (
          SELECT
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS word0
        ) AS m
          ON t.r = m.r
      ) AS t
      GROUP BY
        1,
        2
    ) AS t
  )
  SELECT
    *
  FROM (
    SELECT
      n,
      id,
      g,
      h,
      size
    FROM marked AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS n,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS r,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS flag
    ) AS a
      ON t.r = a.r
    WHERE
      (
        word0 & flag
      ) = 0
  ) AS t
)
SELECT
  (
    t.n * 102
  ) + m.n,
  CAST(SUM(t.g) AS BIGINT),
  CAST(SUM(t.h) AS BIGINT)
FROM members AS t
JOIN members AS m
  ON t.id = m.id
WHERE
  t.n <= m.n
GROUP BY
  1;

-- Adding rules, round 5

-- An earlier statement, with other data.

-- An earlier statement, with other data.

-- An earlier statement, with other data.

WITH members AS (
  WITH failed AS (
    SELECT
      id,
      BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
    FROM roughsql_run_6 AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS code,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["DOUBLE"]'
          )
        ) AS cut,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS below0,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS above0
    ) AS m
      ON t.code = m.code
    GROUP BY
      1
  ), marked AS (
    SELECT
      *,
      ROW_NUMBER() OVER () AS id
    FROM (
      SELECT
        r,
        word0,
        CAST(SUM(g) AS BIGINT) AS g,
        CAST(SUM(h) AS BIGINT) AS h,
        CAST(SUM(size) AS BIGINT) AS size
      FROM (
        SELECT
          t.id,
          t.r,
          t.g,
          t.h,
          t.size,
          t.word0 & m.word0 AS word0
        FROM (
          SELECT
            t.id,
            r AS r,
            g,
            h,
            size,
            word0
          FROM (
            SELECT
              *
            FROM roughsql_run_8 AS t
            WHERE
              held = 0
          ) AS t
          JOIN failed AS f
            ON t.id = f.id
        ) AS t
        JOIN (
          SELECT
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
            UNNEST(
              FROM_JSON('[…]', '["BIGINT"]')
            ) AS word0
        ) AS m
          ON t.r = m.r
      ) AS t
      GROUP BY
        1,
        2
    ) AS t
  )
  SELECT
    *
  FROM (
    SELECT
      n,
      id,
      g,
      h,
      size
    FROM marked AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS n,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS r,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS flag
    ) AS a
      ON t.r = a.r
    WHERE
      (
        word0 & flag
      ) = 0
  ) AS t
)
SELECT
  (
    t.n * 87
  ) + m.n,
  CAST(SUM(t.g) AS BIGINT),
  CAST(SUM(t.h) AS BIGINT)
FROM members AS t
JOIN members AS m
  ON t.id = m.id
WHERE
  t.n <= m.n
GROUP BY
  1;

-- Adding rules, round 6

-- An earlier statement, with other data.

-- An earlier statement, with other data.

-- An earlier statement, with other data.

WITH members AS (
  WITH failed AS (
    SELECT
      id,
      BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
    FROM roughsql_run_6 AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS code,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["DOUBLE"]'
          )
        ) AS cut,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS below0,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS above0
    ) AS m
      ON t.code = m.code
    GROUP BY
      1
  ), marked AS (
    SELECT
      *,
      ROW_NUMBER() OVER () AS id
    FROM (
      SELECT
        r,
        word0,
        CAST(SUM(g) AS BIGINT) AS g,
        CAST(SUM(h) AS BIGINT) AS h,
        CAST(SUM(size) AS BIGINT) AS size
      FROM (
        SELECT
          t.id,
          t.r,
          t.g,
          t.h,
          t.size,
          t.word0 & m.word0 AS word0
        FROM (
          SELECT
            t.id,
            r AS r,
            g,
            h,
            size,
            word0
          FROM (
            SELECT
              *
            FROM roughsql_run_8 AS t
            WHERE
              held = 0
          ) AS t
          JOIN failed AS f
            ON t.id = f.id
        ) AS t
        JOIN (
          SELECT
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
            UNNEST(
              FROM_JSON('[…]', '["BIGINT"]')
            ) AS word0
        ) AS m
          ON t.r = m.r
      ) AS t
      GROUP BY
        1,
        2
    ) AS t
  )
  SELECT
    *
  FROM (
    SELECT
      n,
      id,
      g,
      h,
      size
    FROM marked AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS n,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS r,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS flag
    ) AS a
      ON t.r = a.r
    WHERE
      (
        word0 & flag
      ) = 0
  ) AS t
)
SELECT
  (
    t.n * 91
  ) + m.n,
  CAST(SUM(t.g) AS BIGINT),
  CAST(SUM(t.h) AS BIGINT)
FROM members AS t
JOIN members AS m
  ON t.id = m.id
WHERE
  t.n <= m.n
GROUP BY
  1;

-- Adding rules, round 7

-- An earlier statement, with other data.

-- An earlier statement, with other data.

-- An earlier statement, with other data.

WITH members AS (
  WITH failed AS (
    SELECT
      id,
      BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
    FROM roughsql_run_6 AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS code,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["DOUBLE"]'
          )
        ) AS cut,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS below0,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS above0
    ) AS m
      ON t.code = m.code
    GROUP BY
      1
  ), marked AS (
    SELECT
      *,
      ROW_NUMBER() OVER () AS id
    FROM (
      SELECT
        r,
        word0,
        CAST(SUM(g) AS BIGINT) AS g,
        CAST(SUM(h) AS BIGINT) AS h,
        CAST(SUM(size) AS BIGINT) AS size
      FROM (
        SELECT
          t.id,
          t.r,
          t.g,
          t.h,
          t.size,
          t.word0 & m.word0 AS word0
        FROM (
          SELECT
            t.id,
            r AS r,
            g,
            h,
            size,
            word0
          FROM (
            SELECT
              *
            FROM roughsql_run_8 AS t
            WHERE
              held = 0
          ) AS t
          JOIN failed AS f
            ON t.id = f.id
        ) AS t
        JOIN (
          SELECT
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
            UNNEST(
              FROM_JSON('[…]', '["BIGINT"]')
            ) AS word0
        ) AS m
          ON t.r = m.r
      ) AS t
      GROUP BY
        1,
        2
    ) AS t
  )
  SELECT
    *
  FROM (
    SELECT
      n,
      id,
      g,
      h,
      size
    FROM marked AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS n,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS r,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS flag
    ) AS a
      ON t.r = a.r
    WHERE
      (
        word0 & flag
      ) = 0
  ) AS t
)
SELECT
  (
    t.n * 86
  ) + m.n,
  CAST(SUM(t.g) AS BIGINT),
  CAST(SUM(t.h) AS BIGINT)
FROM members AS t
JOIN members AS m
  ON t.id = m.id
WHERE
  t.n <= m.n
GROUP BY
  1;

-- Adding rules, round 8

-- An earlier statement, with other data.

-- An earlier statement, with other data.

WITH members AS (
  WITH failed AS (
    SELECT
      id,
      BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
    FROM roughsql_run_6 AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS code,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["DOUBLE"]'
          )
        ) AS cut,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS below0,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS above0
    ) AS m
      ON t.code = m.code
    GROUP BY
      1
  ), marked AS (
    SELECT
      *,
      ROW_NUMBER() OVER () AS id
    FROM (
      SELECT
        r,
        word0,
        code,
        CAST(SUM(g) AS BIGINT) AS g,
        CAST(SUM(h) AS BIGINT) AS h,
        CAST(SUM(size) AS BIGINT) AS size
      FROM (
        SELECT
          t.id,
          t.r,
          t.g,
          t.h,
          t.size,
          t.word0 & m.word0 AS word0
        FROM (
          SELECT
            t.id,
            r AS r,
            g,
            h,
            size,
            word0
          FROM (
            SELECT
              *
            FROM roughsql_run_8 AS t
            WHERE
              held = 0
          ) AS t
          JOIN failed AS f
            ON t.id = f.id
        ) AS t
        JOIN (
          SELECT
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
            UNNEST(
              FROM_JSON('[…]', '["BIGINT"]')
            ) AS word0
        ) AS m
          ON t.r = m.r
      ) AS t
      JOIN (
        SELECT
          *
        FROM roughsql_run_6 AS t
      ) AS c
        ON t.id = c.id
      GROUP BY
        1,
        2,
        3
    ) AS t
  )
  SELECT
    *
  FROM (
    SELECT
      n,
      id,
      code,
      g,
      h,
      size
    FROM marked AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS n,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS r,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS flag
    ) AS a
      ON t.r = a.r
    WHERE
      (
        word0 & flag
      ) = 0
  ) AS t
)
SELECT
  (
    n * 41
  ) + code,
  CAST(SUM(g) AS BIGINT),
  CAST(SUM(h) AS BIGINT),
  CAST(SUM(size) AS BIGINT)
FROM members AS t
GROUP BY
  1;

WITH members AS (
  WITH failed AS (
    SELECT
      id,
      BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
    FROM roughsql_run_6 AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS code,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["DOUBLE"]'
          )
        ) AS cut,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS below0,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS above0
    ) AS m
      ON t.code = m.code
    GROUP BY
      1
  ), marked AS (
    SELECT
      *,
      ROW_NUMBER() OVER () AS id
    FROM (
      SELECT
        r,
        word0,
        CAST(SUM(g) AS BIGINT) AS g,
        CAST(SUM(h) AS BIGINT) AS h,
        CAST(SUM(size) AS BIGINT) AS size
      FROM (
        SELECT
          t.id,
          t.r,
          t.g,
          t.h,
          t.size,
          t.word0 & m.word0 AS word0
        FROM (
          SELECT
            t.id,
            r AS r,
            g,
            h,
            size,
            word0
          FROM (
            SELECT
              *
            FROM roughsql_run_8 AS t
            WHERE
              held = 0
          ) AS t
          JOIN failed AS f
            ON t.id = f.id
        ) AS t
        JOIN (
          SELECT
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
            UNNEST(
              FROM_JSON('[…]', '["BIGINT"]')
            ) AS word0
        ) AS m
          ON t.r = m.r
      ) AS t
      GROUP BY
        1,
        2
    ) AS t
  )
  SELECT
    *
  FROM (
    SELECT
      n,
      id,
      g,
      h,
      size
    FROM marked AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS n,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS r,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS flag
    ) AS a
      ON t.r = a.r
    WHERE
      (
        word0 & flag
      ) = 0
  ) AS t
)
SELECT
  (
    t.n * 80
  ) + m.n,
  CAST(SUM(t.g) AS BIGINT),
  CAST(SUM(t.h) AS BIGINT)
FROM members AS t
JOIN members AS m
  ON t.id = m.id
WHERE
  t.n <= m.n
GROUP BY
  1;

-- Adding rules, round 9

-- An earlier statement, with other data.

-- An earlier statement, with other data.

SELECT
  r,
  CAST(SUM(
    CAST(FLOOR(
      (
        w * (
          CAST('16777216.0' AS DOUBLE) * LN(e / CASE y WHEN 0 THEN e0 ELSE 1 END)
        )
      ) + CAST('0.5' AS DOUBLE)
    ) AS BIGINT)
  ) AS BIGINT)
FROM (
  SELECT
    *,
    e0 + 1 AS e
  FROM (
    SELECT
      *,
      EXP(
        CASE
          WHEN s0 < CAST('-30.0' AS DOUBLE)
          THEN CAST('-30.0' AS DOUBLE)
          WHEN s0 > CAST('30.0' AS DOUBLE)
          THEN CAST('30.0' AS DOUBLE)
          ELSE s0
        END
      ) AS e0
    FROM (
      WITH runs AS (
        SELECT
          id,
          r,
          held,
          y,
          w,
          CAST(FLOOR((
            w * CAST('1.0' AS DOUBLE) * 1024
          ) + CAST('0.5' AS DOUBLE)) AS BIGINT) AS size
        FROM roughsql_run_5 AS t
        JOIN (
          SELECT
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS r,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS used,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS held
        ) AS p
          ON fold = used
      )
      SELECT
        t.id,
        t.r,
        t.held,
        t.y,
        t.w,
        t.size,
        s0
      FROM runs AS t
      JOIN (
        SELECT
          id,
          r,
          CAST(CAST(SUM(p0) AS BIGINT) AS DOUBLE) * CAST('2.3283064365386963e-10' AS DOUBLE) AS s0
        FROM (
          WITH failed AS (
            SELECT
              id,
              BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
            FROM roughsql_run_6 AS t
            JOIN (
              SELECT
                UNNEST(
                  FROM_JSON(
                    '[…]',
                    '["BIGINT"]'
                  )
                ) AS code,
                UNNEST(
                  FROM_JSON(
                    '[…]',
                    '["DOUBLE"]'
                  )
                ) AS cut,
                UNNEST(
                  FROM_JSON(
                    '[…]',
                    '["BIGINT"]'
                  )
                ) AS below0,
                UNNEST(
                  FROM_JSON(
                    '[…]',
                    '["BIGINT"]'
                  )
                ) AS above0
            ) AS m
              ON t.code = m.code
            GROUP BY
              1
          ), marked AS (
            SELECT
              t.id,
              r AS r,
              size,
              word0
            FROM runs AS t
            JOIN failed AS f
              ON t.id = f.id
          )
          SELECT
            *
          FROM (
            SELECT
              n,
              id,
              size
            FROM marked AS t
            JOIN (
              SELECT
                UNNEST(
                  FROM_JSON(
                    '[…]',
                    '["BIGINT"]'
                  )
                ) AS n,
                UNNEST(
                  FROM_JSON(
                    '[…]',
                    '["BIGINT"]'
                  )
                ) AS r,
                UNNEST(
                  FROM_JSON(
                    '[…]',
                    '["BIGINT"]'
                  )
                ) AS flag
            ) AS a
              ON t.r = a.r
            WHERE
              (
                word0 & flag
              ) = 0
          ) AS t
        ) AS t
        JOIN (
          SELECT
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS n,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS r,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS p0
        ) AS p
          ON t.n = p.n
        GROUP BY
          1,
          2
      ) AS s
        ON (
          t.id = s.id
        ) AND (
          t.r = s.r
        )
    ) AS t
  ) AS t
) AS t
GROUP BY
  1;

SELECT
  r,
  y,
  CAST(FLOOR((
    s0 * 4096
  ) + CAST('0.5' AS DOUBLE)) AS BIGINT),
  CAST(SUM(w) AS BIGINT)
FROM (
  WITH runs AS (
    SELECT
      id,
      r,
      held,
      y,
      w,
      CAST(FLOOR((
        w * CAST('1.0' AS DOUBLE) * 1024
      ) + CAST('0.5' AS DOUBLE)) AS BIGINT) AS size
    FROM roughsql_run_5 AS t
    JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS used,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS held
    ) AS p
      ON fold = used
  )
  SELECT
    t.id,
    t.r,
    t.held,
    t.y,
    t.w,
    t.size,
    s0
  FROM runs AS t
  JOIN (
    SELECT
      id,
      r,
      CAST(CAST(SUM(p0) AS BIGINT) AS DOUBLE) * CAST('2.3283064365386963e-10' AS DOUBLE) AS s0
    FROM (
      WITH failed AS (
        SELECT
          id,
          BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
        FROM roughsql_run_6 AS t
        JOIN (
          SELECT
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS code,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["DOUBLE"]'
              )
            ) AS cut,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS below0,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS above0
        ) AS m
          ON t.code = m.code
        GROUP BY
          1
      ), marked AS (
        SELECT
          t.id,
          r AS r,
          size,
          word0
        FROM runs AS t
        JOIN failed AS f
          ON t.id = f.id
      )
      SELECT
        *
      FROM (
        SELECT
          n,
          id,
          size
        FROM marked AS t
        JOIN (
          SELECT
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS n,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS r,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS flag
        ) AS a
          ON t.r = a.r
        WHERE
          (
            word0 & flag
          ) = 0
      ) AS t
    ) AS t
    JOIN (
      SELECT
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS n,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS r,
        UNNEST(
          FROM_JSON(
            '[…]',
            '["BIGINT"]'
          )
        ) AS p0
    ) AS p
      ON t.n = p.n
    GROUP BY
      1,
      2
  ) AS s
    ON (
      t.id = s.id
    ) AND (
      t.r = s.r
    )
) AS t
GROUP BY
  1,
  2,
  3;

SELECT
  s,
  CAST(SUM(n) AS BIGINT),
  COUNT(*),
  CAST(SUM(cells) AS BIGINT),
  CAST(SUM(CASE WHEN votes = n THEN n ELSE 0 END) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  SUM(entropy)
FROM (
  SELECT
    s,
    g0,
    CAST(SUM(t.n) AS BIGINT) AS n,
    MAX(t.n) AS votes,
    (
      CAST(SUM(t.n) AS DOUBLE) * LN(CAST(SUM(t.n) AS DOUBLE))
    ) - SUM(CAST(t.n AS DOUBLE) * LN(CAST(t.n AS DOUBLE))) AS entropy,
    COUNT(*) AS cells
  FROM (
    SELECT
      s,
      k0 & m0 AS g0,
      y,
      CAST(SUM(w) AS BIGINT) AS n
    FROM (
      SELECT
        *
      FROM (
        SELECT
          *
        FROM roughsql_run_7 AS t
        WHERE
          w > 0
      ) AS t
      WHERE
        r = 5
    ) AS t
    CROSS JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS s,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS m0
    ) AS m
    GROUP BY
      1,
      2,
      3
  ) AS t
  GROUP BY
    1,
    2
) AS t
GROUP BY
  1;

SELECT
  s,
  CAST(SUM(n) AS BIGINT),
  COUNT(*),
  CAST(SUM(cells) AS BIGINT),
  CAST(SUM(CASE WHEN votes = n THEN n ELSE 0 END) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  SUM(entropy)
FROM (
  SELECT
    s,
    g0,
    CAST(SUM(t.n) AS BIGINT) AS n,
    MAX(t.n) AS votes,
    (
      CAST(SUM(t.n) AS DOUBLE) * LN(CAST(SUM(t.n) AS DOUBLE))
    ) - SUM(CAST(t.n AS DOUBLE) * LN(CAST(t.n AS DOUBLE))) AS entropy,
    COUNT(*) AS cells
  FROM (
    SELECT
      s,
      k0 & m0 AS g0,
      y,
      CAST(SUM(w) AS BIGINT) AS n
    FROM (
      SELECT
        *
      FROM (
        SELECT
          *
        FROM roughsql_run_7 AS t
        WHERE
          w > 0
      ) AS t
      WHERE
        r = 0
    ) AS t
    CROSS JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS s,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS m0
    ) AS m
    GROUP BY
      1,
      2,
      3
  ) AS t
  GROUP BY
    1,
    2
) AS t
GROUP BY
  1;

SELECT
  s,
  CAST(SUM(n) AS BIGINT),
  COUNT(*),
  CAST(SUM(cells) AS BIGINT),
  CAST(SUM(CASE WHEN votes = n THEN n ELSE 0 END) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  SUM(entropy)
FROM (
  SELECT
    s,
    g0,
    CAST(SUM(t.n) AS BIGINT) AS n,
    MAX(t.n) AS votes,
    (
      CAST(SUM(t.n) AS DOUBLE) * LN(CAST(SUM(t.n) AS DOUBLE))
    ) - SUM(CAST(t.n AS DOUBLE) * LN(CAST(t.n AS DOUBLE))) AS entropy,
    COUNT(*) AS cells
  FROM (
    SELECT
      s,
      k0 & m0 AS g0,
      y,
      CAST(SUM(w) AS BIGINT) AS n
    FROM (
      SELECT
        *
      FROM (
        SELECT
          *
        FROM roughsql_run_7 AS t
        WHERE
          w > 0
      ) AS t
      WHERE
        r = 1
    ) AS t
    CROSS JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS s,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS m0
    ) AS m
    GROUP BY
      1,
      2,
      3
  ) AS t
  GROUP BY
    1,
    2
) AS t
GROUP BY
  1;

SELECT
  s,
  CAST(SUM(n) AS BIGINT),
  COUNT(*),
  CAST(SUM(cells) AS BIGINT),
  CAST(SUM(CASE WHEN votes = n THEN n ELSE 0 END) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  SUM(entropy)
FROM (
  SELECT
    s,
    g0,
    CAST(SUM(t.n) AS BIGINT) AS n,
    MAX(t.n) AS votes,
    (
      CAST(SUM(t.n) AS DOUBLE) * LN(CAST(SUM(t.n) AS DOUBLE))
    ) - SUM(CAST(t.n AS DOUBLE) * LN(CAST(t.n AS DOUBLE))) AS entropy,
    COUNT(*) AS cells
  FROM (
    SELECT
      s,
      k0 & m0 AS g0,
      y,
      CAST(SUM(w) AS BIGINT) AS n
    FROM (
      SELECT
        *
      FROM (
        SELECT
          *
        FROM roughsql_run_7 AS t
        WHERE
          w > 0
      ) AS t
      WHERE
        r = 2
    ) AS t
    CROSS JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS s,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS m0
    ) AS m
    GROUP BY
      1,
      2,
      3
  ) AS t
  GROUP BY
    1,
    2
) AS t
GROUP BY
  1;

SELECT
  s,
  CAST(SUM(n) AS BIGINT),
  COUNT(*),
  CAST(SUM(cells) AS BIGINT),
  CAST(SUM(CASE WHEN votes = n THEN n ELSE 0 END) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  SUM(entropy)
FROM (
  SELECT
    s,
    g0,
    CAST(SUM(t.n) AS BIGINT) AS n,
    MAX(t.n) AS votes,
    (
      CAST(SUM(t.n) AS DOUBLE) * LN(CAST(SUM(t.n) AS DOUBLE))
    ) - SUM(CAST(t.n AS DOUBLE) * LN(CAST(t.n AS DOUBLE))) AS entropy,
    COUNT(*) AS cells
  FROM (
    SELECT
      s,
      k0 & m0 AS g0,
      y,
      CAST(SUM(w) AS BIGINT) AS n
    FROM (
      SELECT
        *
      FROM (
        SELECT
          *
        FROM roughsql_run_7 AS t
        WHERE
          w > 0
      ) AS t
      WHERE
        r = 3
    ) AS t
    CROSS JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS s,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS m0
    ) AS m
    GROUP BY
      1,
      2,
      3
  ) AS t
  GROUP BY
    1,
    2
) AS t
GROUP BY
  1;

SELECT
  s,
  CAST(SUM(n) AS BIGINT),
  COUNT(*),
  CAST(SUM(cells) AS BIGINT),
  CAST(SUM(CASE WHEN votes = n THEN n ELSE 0 END) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  SUM(entropy)
FROM (
  SELECT
    s,
    g0,
    CAST(SUM(t.n) AS BIGINT) AS n,
    MAX(t.n) AS votes,
    (
      CAST(SUM(t.n) AS DOUBLE) * LN(CAST(SUM(t.n) AS DOUBLE))
    ) - SUM(CAST(t.n AS DOUBLE) * LN(CAST(t.n AS DOUBLE))) AS entropy,
    COUNT(*) AS cells
  FROM (
    SELECT
      s,
      k0 & m0 AS g0,
      y,
      CAST(SUM(w) AS BIGINT) AS n
    FROM (
      SELECT
        *
      FROM (
        SELECT
          *
        FROM roughsql_run_7 AS t
        WHERE
          w > 0
      ) AS t
      WHERE
        r = 4
    ) AS t
    CROSS JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS s,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS m0
    ) AS m
    GROUP BY
      1,
      2,
      3
  ) AS t
  GROUP BY
    1,
    2
) AS t
GROUP BY
  1;

WITH members AS (
  SELECT
    n,
    code,
    y,
    weight,
    size
  FROM (
    SELECT
      0 AS n,
      id,
      y,
      CAST(FLOOR((
        w * CAST('1.0' AS DOUBLE) * 1024
      ) + CAST('0.5' AS DOUBLE)) AS BIGINT) AS size,
      w AS weight
    FROM roughsql_run_5 AS t
  ) AS t
  JOIN (
    SELECT
      *
    FROM roughsql_run_6 AS t
  ) AS c
    ON t.id = c.id
)
SELECT
  (
    n * 41
  ) + code,
  y,
  CAST(SUM(weight) AS BIGINT),
  CAST(SUM(size) AS BIGINT)
FROM members AS t
GROUP BY
  1,
  2;

-- Describing the columns

SELECT
  n,
  zone,
  CASE zone
    WHEN 0
    THEN MAX(greatest_v) OVER (PARTITION BY n, zone)
    WHEN 1
    THEN inside
    WHEN 2
    THEN MIN(least_v) OVER (PARTITION BY n, zone)
    ELSE CAST('0.0' AS DOUBLE)
  END,
  y,
  weight,
  size
FROM (
  SELECT
    n,
    zone,
    CASE WHEN zone = 1 THEN v END AS inside,
    y,
    MAX(v) AS greatest_v,
    MIN(v) AS least_v,
    CAST(SUM(weight) AS BIGINT) AS weight,
    CAST(SUM(size) AS BIGINT) AS size
  FROM (
    SELECT
      t.n,
      CASE
        WHEN v IS NULL
        THEN 3
        WHEN (
          v <= low
        ) AND (
          low > CAST('-Infinity' AS DOUBLE)
        )
        THEN 0
        WHEN v > high
        THEN 2
        ELSE 1
      END AS zone,
      v,
      y,
      weight,
      size
    FROM (
      WITH failed AS (
        SELECT
          id,
          BIT_OR(CASE WHEN v > cut THEN above0 ELSE below0 END) AS word0
        FROM roughsql_run_6 AS t
        JOIN (
          SELECT
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS code,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["DOUBLE"]'
              )
            ) AS cut,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS below0,
            UNNEST(
              FROM_JSON(
                '[…]',
                '["BIGINT"]'
              )
            ) AS above0
        ) AS m
          ON t.code = m.code
        GROUP BY
          1
      ), marked AS (
        SELECT
          t.id,
          0 AS r,
          y,
          weight,
          size,
          word0
        FROM (
          SELECT
            0 AS n,
            id,
            y,
            CAST(FLOOR((
              w * CAST('1.0' AS DOUBLE) * 1024
            ) + CAST('0.5' AS DOUBLE)) AS BIGINT) AS size,
            w AS weight
          FROM roughsql_run_5 AS t
        ) AS t
        JOIN failed AS f
          ON t.id = f.id
      )
      SELECT
        *
      FROM (
        SELECT
          n,
          id,
          y,
          weight,
          size
        FROM marked AS t
        JOIN (
          SELECT
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS n,
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS r,
            UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS flag
        ) AS a
          ON t.r = a.r
        WHERE
          (
            word0 & flag
          ) = 0
      ) AS t
    ) AS t
    JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS n,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS j,
        UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS low,
        UNNEST(FROM_JSON('[…]', '["DOUBLE"]')) AS high
    ) AS s
      ON t.n = s.n
    JOIN (
      SELECT
        *
      FROM roughsql_run_6 AS t
      WHERE
        j IN (0)
    ) AS c
      ON (
        t.id = c.id
      ) AND (
        c.j = s.j
      )
  ) AS t
  GROUP BY
    1,
    2,
    3,
    4
) AS t;

-- Counting on all 200 rows

SELECT
  node,
  label,
  CAST(SUM(weight) AS BIGINT),
  CAST(SUM(weight * in1) AS BIGINT),
  CAST(SUM(weight * in2) AS BIGINT),
  CAST(SUM(weight * in3) AS BIGINT),
  CAST(SUM(weight * in4) AS BIGINT),
  CAST(SUM(weight * in5) AS BIGINT),
  CAST(SUM(weight * in6) AS BIGINT),
  CAST(SUM(weight * in7) AS BIGINT),
  CAST(SUM(weight * in8) AS BIGINT),
  CAST(SUM(weight * in9) AS BIGINT),
  CAST(SUM(weight * in10) AS BIGINT),
  CAST(SUM(weight * in11) AS BIGINT),
  CAST(SUM(weight * in12) AS BIGINT)
FROM (
  SELECT
    *,
    w AS weight
  FROM (
    SELECT
      0 AS node,
      y AS label,
      CASE WHEN v2 = 'car' THEN 1 ELSE 0 END AS in1,
      CASE WHEN v2 = 'home' THEN 1 ELSE 0 END AS in2,
      CASE WHEN v2 = 'study' THEN 1 ELSE 0 END AS in3,
      CASE WHEN NOT v2 IN ('car', 'home', 'study') THEN 1 ELSE 0 END AS in4,
      CASE WHEN v2 IS NULL THEN 1 ELSE 0 END AS in5,
      CASE WHEN v1 = 'false' THEN 1 ELSE 0 END AS in6,
      CASE WHEN v1 = 'true' THEN 1 ELSE 0 END AS in7,
      CASE WHEN NOT v1 IN ('false', 'true') THEN 1 ELSE 0 END AS in8,
      CASE WHEN v1 IS NULL THEN 1 ELSE 0 END AS in9,
      CASE WHEN v0 <= 50 THEN 1 ELSE 0 END AS in10,
      CASE WHEN v0 > 50 THEN 1 ELSE 0 END AS in11,
      CASE WHEN v0 IS NULL THEN 1 ELSE 0 END AS in12,
      y,
      w
    FROM roughsql_run_5 AS t
  ) AS t
) AS t
GROUP BY
  1,
  2;

CREATE TEMPORARY TABLE roughsql_run_9 AS
SELECT
  k0,
  y,
  CAST(SUM(w) AS BIGINT) AS w
FROM (
  SELECT
    CAST(c0 + (
      (
        c2 * 2
      ) + (
        c1 * 8
      )
    ) AS BIGINT) AS k0,
    y,
    w
  FROM (
    SELECT
      CAST(CASE WHEN v0 <= CAST('49.95' AS DOUBLE) THEN 0 ELSE 1 END AS BIGINT) AS c0,
      CAST(CASE v2 WHEN 'car' THEN 0 WHEN 'home' THEN 1 ELSE 2 END AS BIGINT) AS c2,
      CAST(CASE v1 WHEN 'false' THEN 0 ELSE 1 END AS BIGINT) AS c1,
      y,
      w
    FROM roughsql_run_5 AS t
  ) AS t
) AS t
GROUP BY
  1,
  2;

SELECT
  s,
  CAST(SUM(n) AS BIGINT),
  COUNT(*),
  CAST(SUM(cells) AS BIGINT),
  CAST(SUM(CASE WHEN votes = n THEN n ELSE 0 END) AS BIGINT),
  CAST(SUM(votes) AS BIGINT),
  SUM(entropy)
FROM (
  SELECT
    s,
    g0,
    CAST(SUM(t.n) AS BIGINT) AS n,
    MAX(t.n) AS votes,
    (
      CAST(SUM(t.n) AS DOUBLE) * LN(CAST(SUM(t.n) AS DOUBLE))
    ) - SUM(CAST(t.n AS DOUBLE) * LN(CAST(t.n AS DOUBLE))) AS entropy,
    COUNT(*) AS cells
  FROM (
    SELECT
      s,
      k0 & m0 AS g0,
      y,
      CAST(SUM(w) AS BIGINT) AS n
    FROM roughsql_run_9 AS t
    CROSS JOIN (
      SELECT
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS s,
        UNNEST(FROM_JSON('[…]', '["BIGINT"]')) AS m0
    ) AS m
    GROUP BY
      1,
      2,
      3
  ) AS t
  GROUP BY
    1,
    2
) AS t
GROUP BY
  1;

-- An earlier statement, with other data.

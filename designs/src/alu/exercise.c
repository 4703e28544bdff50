/* Multiplies, divides, shifts, compares and chooses, in a recurrence and in a triangular nest. */
int exercise(int a[12], unsigned b[12], int s)
{
    for (int i = 1; i < 12; i++) {
        int x = a[i];
        unsigned y = b[i];
        a[i] = x * a[i - 1] - (x >> (y & 31)) + x / (i + 2);
        if (x < s)
            b[i] = (y % 7 << (x & 31)) ^ (y * y | (unsigned)i);
        s = (x > s ? x : s) + (y >= b[y & 7]);
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < i; j++)
            s += a[i + j];
    return s;
}

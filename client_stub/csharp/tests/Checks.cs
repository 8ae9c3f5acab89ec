using System.Runtime.CompilerServices;

namespace Troupe.Tests;

internal sealed class TestFailure(string message) : Exception(message);

internal static class Checks
{
    public static void True(bool holds, string what = "", [CallerLineNumber] int line = 0)
    {
        if (!holds) throw new TestFailure($"Line {line} does not hold. {what}");
    }

    public static void Equal<T>(T expected, T actual, [CallerLineNumber] int line = 0) =>
        True(EqualityComparer<T>.Default.Equals(expected, actual), $"Expected {expected}, but got {actual}.", line);

    public static void Same<T>(IEnumerable<T> expected, IEnumerable<T> actual, [CallerLineNumber] int line = 0) =>
        True(expected.SequenceEqual(actual), $"Expected [{string.Join(", ", expected)}], but got [{string.Join(", ", actual)}].", line);

    public static T Throws<T>(Action action, [CallerLineNumber] int line = 0) where T : Exception
    {
        try
        {
            action();
        }
        catch (T error)
        {
            return error;
        }
        throw new TestFailure($"Line {line} threw no {typeof(T).Name}.");
    }

    public static void Refused(string code, Action action, string saying = "", [CallerLineNumber] int line = 0)
    {
        TroupeException refusal = Throws<TroupeException>(action, line);
        True(refusal.Code == code && refusal.Message.Contains(saying), $"Got {refusal.Code}: {refusal.Message}", line);
    }
}

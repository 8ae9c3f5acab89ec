using System.Globalization;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Troupe.Tests;

/// <summary>
/// Runs each public method of each class named *Tests, or those whose names hold one of the arguments.
/// It stands in for a test framework, which would need NuGet. tools/test-csharp sets up its environment.
/// </summary>
internal static class Program
{
    private static int Main(string[] filters)
    {
        // A player's machine may write one half as 0,5.
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        (culture.NumberFormat.NumberDecimalSeparator, culture.NumberFormat.NumberGroupSeparator) = (",", ".");
        CultureInfo.CurrentCulture = culture;

        MethodInfo[] tests = typeof(Program).Assembly.GetTypes()
            .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
            .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
            .Where(test => filters.Length == 0 || filters.Any(NameOf(test).Contains))
            .ToArray();
        int passed = tests.Count(Passes);
        Console.WriteLine($"{passed} of {tests.Length} passed on {RuntimeInformation.FrameworkDescription}");
        return passed > 0 && passed == tests.Length ? 0 : 1;
    }

    private static string NameOf(MethodInfo test) => $"{test.DeclaringType.Name}.{test.Name}";

    private static bool Passes(MethodInfo test)
    {
        using var stage = new Stage();
        try
        {
            test.Invoke(null, test.GetParameters().Length > 0 ? [stage] : null);
            Console.WriteLine($"ok      {NameOf(test)}");
            return true;
        }
        catch (TargetInvocationException error)
        {
            Console.WriteLine($"FAILED  {NameOf(test)}\n{error.InnerException}");
            return false;
        }
    }
}

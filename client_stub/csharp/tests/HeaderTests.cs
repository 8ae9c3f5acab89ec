using System.Globalization;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;

namespace Troupe.Tests;

/// <summary>Holds Native.cs to troupe.h, by writing it as C for the compiler to compare.</summary>
internal static class HeaderTests
{
    private static readonly Dictionary<Type, string> CTypes = new()
    {
        [typeof(void)] = "void",
        [typeof(byte)] = "char",
        [typeof(int)] = "int32_t",
        [typeof(uint)] = "uint32_t",
        [typeof(ulong)] = "uint64_t",
        [typeof(nuint)] = "size_t",
        [typeof(double)] = "double",
        [typeof(Native.troupe_character)] = "troupe_character",
    };

    private static string Header => Regex.Replace(
        File.ReadAllText($"{Stage.Repository}/client_stub/c/include/troupe/troupe.h"), @"(?s)/\*.*?\*/", "");

    private static IEnumerable<MethodInfo> Imports =>
        typeof(Native).GetMethods().Where(method => method.Attributes.HasFlag(MethodAttributes.PinvokeImpl));

    public static unsafe void TheStructTheConstantsAndTheCallsAreTheHeaders(Stage stage)
    {
        List<string> claims = [$"sizeof(troupe_character) == {sizeof(Native.troupe_character)}"];
        foreach (FieldInfo field in typeof(Native.troupe_character).GetFields())
        {
            FixedBufferAttribute? array = field.GetCustomAttribute<FixedBufferAttribute>();
            string type = array != null ? $"{InC(array.ElementType)}[{array.Length}]" : InC(field.FieldType);
            claims.Add($"offsetof(troupe_character, {field.Name}) == {Marshal.OffsetOf<Native.troupe_character>(field.Name)}");
            claims.Add(HasType($"((troupe_character*)0)->{field.Name}", type));
        }
        claims.AddRange(Imports.Select(call =>
            HasType(call.Name, $"{InC(call.ReturnType)}({string.Join(", ", call.GetParameters().Select(each => InC(each.ParameterType)).DefaultIfEmpty("void"))})")));
        claims.AddRange(Constants().Select(constant => $"{constant.Name} == {Convert.ToString(constant.Value, CultureInfo.InvariantCulture)}"));

        // C# has neither const pointers nor two kinds of byte.
        File.WriteAllText($"{stage.Folder}/claims.c", $"""
            #include <stddef.h>
            #include <stdint.h>
            #define const
            #define uint8_t char
            #include <troupe/troupe.h>
            {string.Join("\n", claims.Select(claim => $"_Static_assert({claim}, \"C# differs\");"))}
            """);
        stage.Shell($"cc -fsyntax-only -I '{Stage.Repository}/client_stub/c/include' claims.c");
    }

    public static void NothingInTheHeaderIsMissed()
    {
        string members = Regex.Match(Header, @"(?s)struct troupe_character \{(.*?)\}").Groups[1].Value;
        Same(Found(members, @"(\w+)(?:\[\d+\])?;"), typeof(Native.troupe_character).GetFields().Select(field => field.Name));
        Same([], Found(Header, @"\b(TROUPE_(?:IS|REPORT|GAIT|STATUS)_\w+)").Except(Constants().Select(constant => constant.Name)));
        // The package has its own version and its own socket, and a look has the regions and the attachments.
        Same(
            ["troupe_client_attachments", "troupe_client_connect", "troupe_client_regions", "troupe_client_service", "troupe_version"],
            Found(Header, @"\b(troupe_\w+)\(").Except(Imports.Select(call => call.Name)).OrderBy(name => name, StringComparer.Ordinal));
    }

    public static void TheAssemblyNamesNothingThatMakesCodeOrReflects()
    {
        // An assembly lists the name of every type, member and namespace that it uses. One may be the tail of another.
        string[] names = File.ReadAllText(typeof(TroupeClient).Assembly.Location).Split('\0');
        True(names.Contains("System.Net.Security"));
        Same([], new[]
        {
            "System.Reflection.Emit", "System.Linq.Expressions", "System.Runtime.Serialization", "Microsoft.CSharp.RuntimeBinder",
            "Activator", "MethodInfo", "PropertyInfo", "FieldInfo", "ConstructorInfo", "MakeGenericType",
        }.Where(barred => names.Any(name => name.EndsWith(barred, StringComparison.Ordinal))));
    }

    private static IEnumerable<(string Name, object Value)> Constants() =>
    [
        .. typeof(Native).GetFields().Select(constant => (constant.Name, constant.GetRawConstantValue())),
        .. ConstantsOf<Gait>("TROUPE_GAIT_"),
        .. ConstantsOf<ClientPhase>("TROUPE_STATUS_"),
    ];

    private static IEnumerable<(string, object)> ConstantsOf<T>(string prefix) where T : Enum =>
        typeof(T).GetFields(BindingFlags.Public | BindingFlags.Static).Select(each => (prefix + each.Name.ToUpperInvariant(), each.GetRawConstantValue()));

    private static IEnumerable<string> Found(string text, string pattern) => Regex.Matches(text, pattern).Select(match => match.Groups[1].Value);

    private static string InC(Type type) => type.IsPointer ? InC(type.GetElementType()) + "*" : CTypes[type];

    private static string HasType(string expression, string type) => $"__builtin_types_compatible_p(__typeof__({expression}), {type})";
}
